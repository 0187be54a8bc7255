cmake_minimum_required(VERSION 3.25)
project(ampflow VERSION 0.2.0 DESCRIPTION "Replays a Teradata log against a model of its AMPs" LANGUAGES CXX)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
# Users of the installed libraries need none of these.
find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX QUIET)  # optional: it spreads a sweep over machines

# A library of the sources in a folder, which may use the libraries listed after it.
function(ampflow_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_library(ampflow_${name} STATIC ${sources})
  target_include_directories(ampflow_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(ampflow_${name} PUBLIC ${ARGN})
endfunction()

ampflow_library(core core fmt::fmt)
ampflow_library(hashmap hashmap ampflow_core PkgConfig::hwy PkgConfig::xxhash)
ampflow_library(numa numa PkgConfig::hwloc PkgConfig::hwy TBB::tbb Threads::Threads)
ampflow_library(traces traces ampflow_hashmap ampflow_scratch libcsv::libcsv
                $<BUILD_INTERFACE:FastFloat::fast_float> ICU::uc PkgConfig::toml PkgConfig::minizip
                PkgConfig::zstd TBB::tbb ZLIB::ZLIB)
ampflow_library(engine replay/engine ampflow_hashmap ampflow_numa ampflow_scratch)
ampflow_library(analysis replay/analysis ampflow_engine ampflow_traces)
add_subdirectory(replay/report/page)
ampflow_library(report replay/report ampflow_analysis ampflow_page nlohmann_json::nlohmann_json)
ampflow_library(planning replay/planning ampflow_report)
ampflow_library(suite replay/suite ampflow_planning)
ampflow_library(study replay/study ampflow_planning)
target_compile_definitions(ampflow_study PRIVATE AMPFLOW_VERSION="${PROJECT_VERSION}")
if(MPI_FOUND)
  target_link_libraries(ampflow_study PRIVATE MPI::MPI_CXX)
  target_compile_definitions(ampflow_study PRIVATE AMPFLOW_MPI)
endif()
add_subdirectory(replay/cli)

# The scratch file is all that the engine needs of traces, so it can be linked without the readers.
add_library(ampflow_scratch STATIC traces/scratch_file.cc)
target_link_libraries(ampflow_scratch PUBLIC ampflow_core)
get_target_property(reader_sources ampflow_traces SOURCES)
list(REMOVE_ITEM reader_sources ${PROJECT_SOURCE_DIR}/traces/scratch_file.cc)
set_target_properties(ampflow_traces PROPERTIES SOURCES "${reader_sources}")

# Its own vectors are explicit, and the compiler's would load what has just been stored in pieces.
set_source_files_properties(replay/engine/shard/shard.cc PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
if(AMPFLOW_SANITIZE)  # their JSON code takes far longer to optimise than to run
  set_property(TARGET ampflow ampflow_report ampflow_planning ampflow_study ampflow_suite
               APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()

include(cmake/install.cmake)
include(cmake/package.cmake)

# These are built only when asked for by name.
find_package(GTest QUIET)
if(GTest_FOUND)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
