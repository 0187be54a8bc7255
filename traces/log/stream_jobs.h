#pragma once
#include <array>
#include <map>
#include <queue>
#include <set>
#include <tuple>
#include <vector>

#include "traces/log/records.h"

namespace ampflow::traces {

// The rows of a pack, or a guess if the log does not count them.
int pack_rows(const LoggedRequest& pack);

// The packs of one TPump job, added up.
struct LoggedStream {
  StreamJob job;
  std::uint64_t rows = 0;
  double response_s = 0;
  double lock_s = 0;
  double cpu_s = 0;
  double io_mb = 0;
  bool rows_guessed = false;

  // Its step, if its packs spent `waits_s` in all on waits for AWTs and CPU.
  [[nodiscard]] Step step(double waits_s, Nanos latency_ns) const;
};

// Gathers TPump's packs into jobs: those of one user, application, workload and LSN, with no long pause.
class StreamJobs {
 public:
  // Packs come in order of start. Returns the number of the pack's job; they count up as jobs begin.
  std::uint32_t add(const LoggedRequest& pack);
  std::vector<LoggedStream> finish();

 private:
  struct OpenJob {
    std::uint32_t number = 0;
    Nanos from_ns = 0;
    Nanos to_ns = -kNever;
    std::uint64_t packs = 0;
    int rows_max = 0;
    Nanos lock_max_ns = 0;
    std::size_t at_once_max = 0;
    // The mean number of packs under way, until the last two packs whose count was a power of two.
    std::array<double, 2> early_at_once{};
    std::set<std::uint32_t> sessions{};
    std::priority_queue<Nanos, std::vector<Nanos>, std::greater<>> ends_ns{};
  };

  void close(const OpenJob& open);

  std::map<std::tuple<std::uint16_t, std::uint16_t, std::uint32_t>, OpenJob> open_;
  std::vector<LoggedStream> streams_;
};

}  // namespace ampflow::traces
