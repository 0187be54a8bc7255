include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cc)
list(FILTER test_sources EXCLUDE REGEX "/tests/fuzz/")
add_executable(ampflow_tests ${test_sources})
target_link_libraries(ampflow_tests PRIVATE ampflow_planning GTest::gmock GTest::gtest_main)
target_compile_definitions(ampflow_tests PRIVATE AMPFLOW_BUILD_DIR="${PROJECT_BINARY_DIR}"
                                                 AMPFLOW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(ampflow_tests PRIVATE -O0)  # they spend their time compiling, not running
add_dependencies(ampflow_tests ampflow)
if(MPI_FOUND)
  target_compile_definitions(ampflow_tests PRIVATE AMPFLOW_MPI)
endif()
add_subdirectory(fuzz)

gtest_discover_tests(ampflow_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

# What ThreadSanitizer runs, without the time that the rest takes to build.
file(GLOB plain_sources CONFIGURE_DEPENDS support/plain/*.cc)
set_source_files_properties(${plain_sources} PROPERTIES COMPILE_OPTIONS -O1)
add_executable(ampflow_thread_tests equivalence_test.cc mailbox_test.cc support/random_case.cc
               support/random_conditions.cc ${plain_sources})
target_link_libraries(ampflow_thread_tests PRIVATE ampflow_engine GTest::gtest_main)
set_target_properties(ampflow_thread_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # or they are linted twice

if(AMPFLOW_SANITIZE)  # only here, since clang-tidy reads the plain build and cannot use g++'s
  target_precompile_headers(ampflow_tests PRIVATE <fmt/format.h> <gmock/gmock.h> <nlohmann/json.hpp>)
  set_source_files_properties(${plain_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
else()  # these try a browser, a shell, CMake and the allocator
  add_dependencies(ampflow_tests ampflow_manual)
  add_test(NAME Pages COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/pages/pages.test.js)
  add_test(NAME Help COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/help_test.sh)
  add_test(NAME Install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR} "${CMAKE_PREFIX_PATH}")
  add_test(NAME OutOfMemory COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/out_of_memory_test.sh)
  set_tests_properties(
    Pages Help Install OutOfMemory
    PROPERTIES TIMEOUT 300 ENVIRONMENT "AMPFLOW=${PROJECT_BINARY_DIR}/ampflow;CXX=${CMAKE_CXX_COMPILER}")
endif()
