#include "replay/cli/start_up.h"

#include <hwy/nanobenchmark.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

// Highway 1.0 calls this as its shared library loads, and spends 3 ms measuring a timer that only its own
// benchmarks read. A definition in the program takes the place of the library's.
std::uint64_t hwy::platform::TimerResolution() { return 1; }

namespace ampflow::cli {
namespace {

// The allocator hands this range out again, and it then takes a page fault for every 2 MB instead of every 4
// kB.
void start_heap_in_huge_pages() {
  constexpr std::size_t kBytes = std::size_t{14} << 20;  // a larger block would get a mapping of its own
  void* const block = std::aligned_alloc(4096, kBytes);
  madvise(block, kBytes, MADV_HUGEPAGE);
  std::free(block);
}

}  // namespace

void tune_libraries() {
  // hwloc's plug-ins find GPUs and PCI devices, and load X11, OpenCL and libxml2 to do so.
  setenv("HWLOC_PLUGINS_PATH", "", /*replace=*/0);  // NOLINT(concurrency-mt-unsafe)
  start_heap_in_huge_pages();
}

}  // namespace ampflow::cli
