#pragma once
#include <cstdint>
#include <vector>

#include "core/results.h"
#include "core/system.h"
#include "replay/analysis/diagnosis/blame.h"

namespace ampflow::analysis {

enum class FlowControl : std::uint8_t { kNone, kBrief, kSustained };
inline constexpr auto kFlowControlNames = std::to_array<std::string_view>({"none", "brief", "sustained"});

// Adjacent periods in each of which some message waited for an AWT.
struct Episode {
  SaturatedSpan span;
  int amps = 0;               // that were saturated at some time in it
  int worst_amp = 0;          // saturated longest
  Nanos saturated_ns = 0;     // on that AMP
  Nanos flow_control_ns = 0;  // on the AMP that had the most
  FlowControl flow_control = FlowControl::kNone;
  Blame blame{};
};

struct Saturation {
  std::uint64_t episode_count = 0;
  std::vector<Episode> episodes;  // the longest, in order of time
  FlowControl flow_control = FlowControl::kNone;
  Blame blame;  // for all episodes, kept or not
};

// Finds the episodes, in memory that does not grow with the trace.
class EpisodeFinder {
 public:
  static constexpr std::size_t kEpisodesKept = 100;

  explicit EpisodeFinder(const System& system);

  void add(const Period& period, const std::vector<Blame>& blames);
  Saturation finish() &&;

 private:
  void close_episode();
  void keep_longest();

  Nanos interval_ns_;
  Saturation found_;
  Episode open_;
  Nanos flow_control_in_a_period_ns_ = 0;  // the most, in the open episode
  std::vector<Nanos> saturated_ns_;        // by AMP, likewise
  std::vector<Nanos> flow_control_ns_;
};

// The places in `episodes` of the `count` longest, in order of time.
std::vector<std::size_t> longest_episodes(const std::vector<Episode>& episodes, std::size_t count);

}  // namespace ampflow::analysis
