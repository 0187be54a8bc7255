#pragma once
#include <vector>

#include "traces/log/calibration/timing.h"

namespace ampflow::traces {

// Turns a step's demand on the logged CPUs into that on a CPU of speed 1, which is what a trace holds.
void to_unit_speed(Step& step, double cpu_speed);

// Writes calibrated work as the steps of a trace.
class StepMaker {
 public:
  explicit StepMaker(const LoggedSystem& system) : system_(system) {}

  // Appends the steps of `work`: one stage of them if it `is_logged_step`. Returns the part of its demand in
  // which it holds no AWT, which they leave out.
  Nanos add(const LoggedWork& work, const Timing& timing, const Shape& shape, bool is_logged_step,
            std::vector<Step>& steps);
  // The hold that goes before `blocked`.
  Step lock_wait(const Timing& timing, const Step& blocked);

 private:
  // Part of a work's time, in which each AMP has the same number of AWTs.
  struct Part {
    double share;
    int serial;
    int awts;
  };

  std::uint32_t place_of(const LoggedWork& work, bool wide);
  std::uint32_t any_place();
  int whole_awts(double awts, double time_s);
  void add_part(Step step, const Part& part, int working_awts, int amps, std::vector<Step>& steps) const;

  const LoggedSystem& system_;
  std::uint32_t places_ = 0;
  double owed_awt_s_ = 0;
};

}  // namespace ampflow::traces
