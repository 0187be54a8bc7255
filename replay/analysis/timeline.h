#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "core/results.h"
#include "core/system.h"

namespace ampflow::analysis {

// Whether no AWT was in use, and no message waited for one, in all of it.
bool is_idle(const Period& period);

// A replay as charts show it: in columns of equal time, and with the AMPs in rows. Columns widen as the
// replay grows, so its size has a bound; and each keeps the highest of what falls in it, so no peak is lost.
class Timeline final : public Observer {
 public:
  static constexpr std::size_t kColumnsMax = 1600;
  static constexpr int kRowsMax = 200;
  // A longer time in which nothing runs is left out, or one stray date would squeeze the rest out of sight.
  static constexpr Nanos kIdleMaxNs = kDay;
  // A cell holds the most AWTs in use as a percentage of them all, or this if a message had to wait.
  static constexpr std::uint8_t kSaturatedCell = 255;

  // Shares of time and of capacity are from 0 to 1.
  struct Column {
    std::array<int, kWorkTypes> type_max{};
    int inuse_max = 0;
    int queue_max = 0;
    int saturated_amps = 0;
    double flow_control = 0;                   // on the worst AMP
    std::array<double, kResources> busiest{};  // node
    std::array<double, kResources> mean{};     // over the nodes
    std::array<std::uint8_t, kRowsMax> cells{};
  };

  // The columns are on a clock that stands still in gaps. From `at_ns` on, it is `behind_ns` behind.
  struct Gap {
    Nanos at_ns = 0;
    Nanos behind_ns = 0;
  };

  // `span_ns` is how long the replay is likely to be without gaps, or 0. It saves time, and makes the width a
  // round one.
  Timeline(const System& system, Nanos span_ns);

  Nanos next_cut_ns(Nanos after_ns) override;
  void period_ended(const Period& piece) override;

  [[nodiscard]] Nanos start_ns() const { return start_ns_; }
  [[nodiscard]] Nanos width_ns() const { return width_ns_; }
  [[nodiscard]] int amps_per_row() const { return amps_per_row_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<Gap>& gaps() const { return gaps_; }

 private:
  // From the start of the first column, on the columns' clock.
  [[nodiscard]] Nanos offset_ns(Nanos at_ns) const;
  [[nodiscard]] Nanos column_start_ns(Nanos at_ns) const { return at_ns - offset_ns(at_ns) % width_ns_; }
  void leave_out_gap_before(Nanos at_ns);
  void add_amps(const Period& piece, Nanos length_ns, Column& column) const;
  void add_nodes(const Period& piece, Nanos length_ns, Column& column) const;
  void widen();

  const System& system_;
  Nanos start_ns_ = kNever;
  Nanos width_ns_;
  int amps_per_row_;
  std::vector<Column> columns_;
  std::vector<Gap> gaps_;
  Nanos idle_until_ns_ = 0;
};

}  // namespace ampflow::analysis
