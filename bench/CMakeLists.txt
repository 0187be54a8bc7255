file(GLOB bench_sources CONFIGURE_DEPENDS *.cc)
add_executable(ampflow_bench ${bench_sources})
target_link_libraries(ampflow_bench PRIVATE ampflow_suite benchmark::benchmark_main)

# multiway_merge includes g++'s omp.h, which clang-tidy does not find by itself.
find_path(OMP_FOLDER omp.h HINTS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
set_source_files_properties(merge_bench.cc PROPERTIES COMPILE_OPTIONS -idirafter${OMP_FOLDER})
