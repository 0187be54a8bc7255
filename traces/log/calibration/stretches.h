#pragma once
#include <vector>

#include "traces/log/background.h"
#include "traces/log/calibration/run.h"

namespace ampflow::traces {

// Cuts a log into stretches of runs, each with a margin of the runs before and after it.
class Stretches {
 public:
  Stretches(const OrderedLog& log, const Background& background, const LoggedSystem& system,
            std::size_t own_runs)
      : entries_(log, background), system_(system), own_runs_(own_runs), margin_runs_(own_runs / 8) {}

  // Returns false at the end. The runs are copies, to be changed at will.
  bool next(Stretch& stretch);

 private:
  void add(const LogEntry& entry);

  Background::Reader entries_;
  const LoggedSystem& system_;
  std::size_t own_runs_;
  std::size_t margin_runs_;
  Stretch held_{.runs = {}, .own_to_s = -kForever};
  std::uint64_t read_ = 0;
  double next_seen_from_s_ = -kForever;
  bool ended_ = false;
};

}  // namespace ampflow::traces
