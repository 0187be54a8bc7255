#include "replay/engine/amp_ledger.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace ampflow::engine {

AmpLedger::AmpLedger(int amps, std::size_t runs_in_memory)
    : runs_in_memory_max_(runs_in_memory), edges_(amps + 1), marked_(amps / 64 + 1) {}

void AmpLedger::open(Slot request, std::string_view labels) {
  accounts_.grown_to(request).labels = labels;
  account_count_ = std::max(account_count_, request + 1);
}

void AmpLedger::record(std::span<const HoldRun> runs) {
  for (const HoldRun& run : runs) {
    std::vector<HoldRun>& kept = accounts_[run.request].runs;
    if (!kept.empty() && kept.back().first_amp + kept.back().amps == run.first_amp &&
        kept.back().held_ns == run.held_ns && kept.back().cpu_ns == run.cpu_ns) {
      kept.back().amps += run.amps;
    } else {
      kept.push_back(run);
      ++runs_in_memory_;
    }
  }
  if (runs_in_memory_ > runs_in_memory_max_) spill();
}

void AmpLedger::spill() {
  if (!file_) file_.emplace();
  for (Slot request = 0; request < account_count_; ++request) {
    Account& account = accounts_[request];
    if (account.runs.empty()) continue;
    const std::vector<HoldRun> runs = std::exchange(account.runs, {});
    account.spilled.push_back({file_->append(std::as_bytes(std::span(runs))), runs.size()});
    ++extents_in_file_;
  }
  runs_in_memory_ = 0;
}

RequestDetail AmpLedger::close(Slot request) {
  constexpr std::size_t kRunsWorthKeepingRoomFor = 64;
  Account& account = accounts_[request];
  mark_edges(account.runs);
  runs_in_memory_ -= account.runs.size();
  for (const Extent& extent : account.spilled) {
    account.runs.resize(extent.runs);
    if (file_) file_->read(extent.offset, std::as_writable_bytes(std::span(account.runs)));
    mark_edges(account.runs);
    if (--extents_in_file_ == 0) file_.reset();
  }
  account.spilled.clear();
  account.runs.clear();
  if (account.runs.capacity() > kRunsWorthKeepingRoomFor) account.runs.shrink_to_fit();
  return {account.labels, sweep_edges()};
}

void AmpLedger::mark_edges(std::span<const HoldRun> runs) {
  for (const HoldRun& run : runs) {
    for (const auto& [amp, sign] : {std::pair<int, int>(run.first_amp, 1), {run.first_amp + run.amps, -1}}) {
      edges_[amp].held_ns += sign * run.held_ns;
      edges_[amp].cpu_ns += sign * run.cpu_ns;
      edges_[amp].holds += sign;
      marked_[amp / 64] |= std::uint64_t{1} << amp % 64;
    }
  }
}

// The totals are level between edges, so a request costs as much as it has runs, not as much as there are
// AMPs.
AmpUsage AmpLedger::sweep_edges() {
  AmpUsage usage;
  Edge totals;
  WideNanos longest_held_ns = -1;
  int level_from = 0;
  for (std::size_t word = 0; word < marked_.size(); ++word) {
    for (std::uint64_t bits = std::exchange(marked_[word], 0); bits != 0; bits &= bits - 1) {
      const int amp = static_cast<int>(word * 64) + std::countr_zero(bits);
      if (totals.holds > 0) {
        if (usage.active_amps == 0 || totals.cpu_ns > usage.busiest_cpu_ns) usage.busiest_amp = level_from;
        usage.active_amps += amp - level_from;
        usage.cpu_ns += totals.cpu_ns * (amp - level_from);
        usage.busiest_cpu_ns = std::max(usage.busiest_cpu_ns, totals.cpu_ns);
        if (totals.held_ns > longest_held_ns) usage.longest_held_amp = level_from;
        longest_held_ns = std::max(longest_held_ns, totals.held_ns);
      }
      const Edge edge = std::exchange(edges_[amp], {});
      totals = {totals.held_ns + edge.held_ns, totals.cpu_ns + edge.cpu_ns, totals.holds + edge.holds};
      level_from = amp;
    }
  }
  return usage;
}

}  // namespace ampflow::engine
