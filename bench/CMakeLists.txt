find_package(benchmark REQUIRED)

file(GLOB bench_sources CONFIGURE_DEPENDS *.cc)
add_executable(ampflow_bench ${bench_sources})
target_link_libraries(ampflow_bench PRIVATE ampflow_suite benchmark::benchmark_main)
