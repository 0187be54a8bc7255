#pragma once
#include <map>
#include <vector>

#include "traces/log/background.h"
#include "traces/log/calibration/waits.h"

namespace ampflow::traces {

// What each piece of a log's work would need alone. It is found a stretch of the log at a time, and kept on
// disk. docs/calibration.md gives the rules.
class Calibration {
 public:
  static constexpr std::size_t kDefaultStretchRuns = 100'000;

  Calibration(const OrderedLog& log, const Background& background, const LoggedSystem& system,
              std::size_t stretch_runs = kDefaultStretchRuns);

  // The shape of each of each entry's works(), in the order of a Background::Reader.
  class Reader {
   public:
    explicit Reader(const Calibration& calibration)
        : shapes_(calibration.shapes_),
          late_(calibration.late_.begin()),
          late_end_(calibration.late_.end()) {}

    Shape next() {
      auto shape = shapes_.take<Shape>();
      if (late_ != late_end_ && late_->first == position_) shape = late_++->second;
      ++position_;
      return shape;
    }

   private:
    Spool::Reader shapes_;
    std::map<std::uint64_t, Shape>::const_iterator late_;
    std::map<std::uint64_t, Shape>::const_iterator late_end_;
    std::uint64_t position_ = 0;
  };

  // Sums over the logged work, in seconds.
  struct Totals {
    double run_s = 0;
    double awt_wait_s = 0;
    double cpu_wait_s = 0;
    double borrowed_s = 0;
    double guessed_s = 0;
  };

  Congestion congestion;
  Totals totals;
  std::vector<double> stream_waits_s;  // by TPump job: what was taken out of its packs

 private:
  void keep(const Stretch& stretch);
  void add_up(const Run& run);

  Spool shapes_;
  std::uint64_t written_ = 0;
  std::vector<Shape> unwritten_;
  // Those of steps that began long after their request, and so were found after their turn.
  std::map<std::uint64_t, Shape> late_;
};

}  // namespace ampflow::traces
