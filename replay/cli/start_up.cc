#include "replay/cli/start_up.h"

#include <hwy/highway.h>
#include <hwy/nanobenchmark.h>
#include <sys/mman.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#ifdef AMPFLOW_MIMALLOC
#include <mimalloc-new-delete.h>
#endif

// Debian 12's Highway calls this as its shared library loads, and spends 3 ms measuring a timer that only its
// own benchmarks read. A definition in the program takes the place of the library's.
#if HWY_MAJOR == 1 && HWY_MINOR == 0 && HWY_PATCH == 3 && defined(HWY_SHARED_DEFINE)
std::uint64_t hwy::platform::TimerResolution() { return 1; }
#endif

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

void start_up() {
  // hwloc's plug-ins find GPUs and PCI devices, and load X11, OpenCL and libxml2 to do so.
  setenv("HWLOC_PLUGINS_PATH", "", /*replace=*/0);  // NOLINT(concurrency-mt-unsafe)
  start_heap_in_huge_pages();
  // A write past `ulimit -f` then fails as on a full disk, and does not dump core.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
#ifdef AMPFLOW_MIMALLOC  // its operator new aborts where the standard's throws
  mi_register_error(
      [](int error, void* /*unused*/) {
        if (error == ENOMEM) exit_out_of_memory();
      },
      nullptr);
#endif
}

void exit_out_of_memory() {
  static_cast<void>(std::fputs(
      "error: out of memory\n  fix:   allow more (ulimit -v), use fewer --threads, or give less input\n",
      stderr));
  std::_Exit(kBadInput);
}

}  // namespace ampflow::cli
