#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/results.h"
#include "core/slot_pool.h"
#include "replay/engine/message.h"
#include "traces/scratch_file.h"

namespace ampflow::engine {

// What requests.csv needs and the model does not: each unfinished request's labels, and its holds by AMP.
// A backlog of half-done requests on thousands of AMPs would outgrow memory, so past a budget holds go to
// disk.
class AmpLedger {
 public:
  static constexpr std::size_t kDefaultRunsInMemory = 4'000'000;

  explicit AmpLedger(int amps, std::size_t runs_in_memory = kDefaultRunsInMemory);

  void open(Slot request, std::string_view labels);
  // For a pack, which has the labels of its job.
  void open_like(Slot request, Slot job) { open(request, accounts_[job].labels); }
  [[nodiscard]] std::string_view labels(Slot request) const { return accounts_[request].labels; }
  void record(std::span<const HoldRun> runs);
  // Valid until the slot is opened again.
  RequestDetail close(Slot request);

 private:
  struct Extent {
    std::uint64_t offset;
    std::size_t runs;
  };
  struct Account {
    std::string labels;
    std::vector<HoldRun> runs;
    std::vector<Extent> spilled;
  };
  // How the totals differ from those of the AMP before.
  struct Edge {
    WideNanos held_ns = 0;
    WideNanos cpu_ns = 0;
    int holds = 0;
  };

  void spill();
  void mark_edges(std::span<const HoldRun> runs);
  AmpUsage sweep_edges();

  SlotArray<Account> accounts_;
  Slot account_count_ = 0;
  std::size_t runs_in_memory_max_;
  std::size_t runs_in_memory_ = 0;
  std::optional<traces::ScratchFile> file_;
  std::size_t extents_in_file_ = 0;
  std::vector<Edge> edges_;
  std::vector<std::uint64_t> marked_;  // a bit for each edge
};

}  // namespace ampflow::engine
