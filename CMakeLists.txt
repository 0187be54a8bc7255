cmake_minimum_required(VERSION 3.25)
project(ampflow VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(AMPFLOW_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")
option(AMPFLOW_WERROR "Treat warnings as errors" OFF)

# No fused multiply-add: results are the same on every processor.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow $<$<BOOL:${AMPFLOW_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # a false alarm on "text" + std::string
endif()
if(AMPFLOW_SANITIZE)
  add_compile_options(-fsanitize=${AMPFLOW_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${AMPFLOW_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# A library of the sources in a folder, which may use the libraries listed after it.
function(ampflow_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_library(ampflow_${name} STATIC ${sources})
  target_include_directories(ampflow_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(ampflow_${name} PUBLIC ${ARGN})
endfunction()

ampflow_library(core core fmt::fmt)
ampflow_library(hashmap hashmap ampflow_core PkgConfig::hwy PkgConfig::xxhash)
ampflow_library(numa numa PkgConfig::hwloc PkgConfig::hwy TBB::tbb Threads::Threads)
ampflow_library(traces traces ampflow_hashmap ${CSV_LIBRARY} FastFloat::fast_float ICU::uc PkgConfig::toml
                PkgConfig::minizip PkgConfig::zstd TBB::tbb ZLIB::ZLIB)
# Of traces it needs only the scratch file, which its users link, so that its own tests build quickly.
ampflow_library(engine replay/engine ampflow_hashmap ampflow_numa)
# Its own vectors are explicit, and the compiler's would load what has just been stored in pieces.
set_source_files_properties(replay/engine/shard/shard.cc PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
ampflow_library(analysis replay/analysis ampflow_engine ampflow_traces)
add_subdirectory(replay/report/page)
ampflow_library(report replay/report ampflow_analysis ampflow_page nlohmann_json::nlohmann_json)
ampflow_library(planning replay/planning ampflow_report)
ampflow_library(suite replay/suite ampflow_planning)

file(GLOB cli_sources CONFIGURE_DEPENDS replay/cli/*.cc)
add_executable(ampflow ${cli_sources})
target_link_libraries(ampflow PRIVATE ampflow_suite CLI11::CLI11)
target_compile_definitions(ampflow PRIVATE AMPFLOW_VERSION="${PROJECT_VERSION}")
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX QUIET)  # optional: it spreads a sweep over machines
if(MPI_FOUND)
  target_link_libraries(ampflow PRIVATE MPI::MPI_CXX)
  target_compile_definitions(ampflow PRIVATE AMPFLOW_MPI)
endif()
if(NOT AMPFLOW_SANITIZE)  # they bring allocators of their own
  find_package(mimalloc REQUIRED)
  target_link_libraries(ampflow PRIVATE mimalloc)
  target_compile_definitions(ampflow PRIVATE AMPFLOW_MIMALLOC)
endif()

if(AMPFLOW_SANITIZE)  # their JSON code takes far longer to optimise than to run
  foreach(target ampflow ampflow_report ampflow_planning ampflow_suite)
    target_compile_options(${target} PRIVATE -O0)
  endforeach()
endif()

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
add_subdirectory(bench EXCLUDE_FROM_ALL)
