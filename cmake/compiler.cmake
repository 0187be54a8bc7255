# How every source file is compiled.
set(AMPFLOW_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")
option(AMPFLOW_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# No fused multiply-add: results are the same on every processor.
set(exact_arithmetic -ffp-contract=off)
add_compile_options(${exact_arithmetic} -Wall -Wextra -Wshadow $<$<BOOL:${AMPFLOW_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # a false alarm on "text" + std::string
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19)
  add_compile_options(-Wno-deprecated-declarations)  # inside libstdc++'s own stable_sort
endif()
if(AMPFLOW_SANITIZE)
  add_compile_options(-fsanitize=${AMPFLOW_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_compile_options(-Wno-error)  # instrumented code sets off false alarms; the plain build is the check
  add_link_options(-fsanitize=${AMPFLOW_SANITIZE})
endif()
