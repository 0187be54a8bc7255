add_library(ampflow_fuzz_targets STATIC case.cc framing.cc input_targets.cc question_target.cc)
target_link_libraries(ampflow_fuzz_targets PUBLIC ampflow_planning)
target_compile_definitions(ampflow_fuzz_targets PRIVATE AMPFLOW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(ampflow_fuzz_targets PRIVATE -O0)

target_sources(ampflow_tests PRIVATE mutation_test.cc)
target_link_libraries(ampflow_tests PRIVATE ampflow_fuzz_targets)

# Only clang can link it: see `make fuzz`.
add_executable(ampflow_fuzz EXCLUDE_FROM_ALL main.cc)
target_link_libraries(ampflow_fuzz PRIVATE ampflow_fuzz_targets)
target_link_options(ampflow_fuzz PRIVATE -fsanitize=fuzzer)
