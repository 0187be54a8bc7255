#pragma once
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "traces/log/calibration/run.h"

namespace ampflow::traces {

// How requests behave when nothing holds them up, by workload, breadth and size.
class QuietTimes {
 public:
  // A run that waited for no AWT, and whose `demand_s` is known.
  void add(const Run& run, double demand_s);
  // One whose hold is known, though CPU may have been short.
  void add_hold(const Run& run);
  // Call it after adding, before describe().
  void summarize();

  // Sets the run's stretches and skew_waits, where there are enough requests like it.
  void describe(Run& run) const;
  [[nodiscard]] Estimate cpu_stretch_of(const Run& run) const;
  [[nodiscard]] bool skew_waits(const Run& run) const;

 private:
  // An even sample of a sequence of any length.
  template <class Value>
  struct Sample {
    void add(const Value& value);

    std::vector<Value> values;
    std::uint64_t seen = 0;
    std::uint64_t stride = 1;
  };
  // A run's time alone for each second of CPU: its busiest AMP's, or with that AMP's excess taken out of
  // both.
  struct Stretches {
    float of_busiest;
    float of_average;
  };
  struct Kind {
    Sample<Stretches> cpu;
    Sample<float> awt;
    Estimate cpu_stretch;
    Estimate awt_stretch;
    bool skew_waits = false;
  };

  [[nodiscard]] const Kind* find(std::uint64_t key) const;

  std::unordered_map<std::uint64_t, Kind> kinds_;
};

}  // namespace ampflow::traces
