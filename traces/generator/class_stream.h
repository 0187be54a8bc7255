#pragma once
#include <cstdint>
#include <random>
#include <vector>

#include "core/request.h"
#include "traces/generator/arrival_clock.h"
#include "traces/generator/profile.h"

namespace ampflow::traces {

// What the names of one class are numbered in its trace.
struct ClassNumbers {
  std::uint32_t workload = 0;
  std::vector<std::uint16_t> tables;
  std::uint32_t first_session = 0;
  std::uint32_t sessions = 0;
  std::uint32_t stream = 0;
};

// The requests of one class, without end. Its draws are its own, so that changing one class moves no other.
class ClassStream {
 public:
  // `given` and `numbers` must outlive it.
  ClassStream(const Profile& profile, const RequestClass& given, const ClassNumbers& numbers,
              std::uint64_t seed);

  [[nodiscard]] Nanos next_arrival_ns() const { return next_arrival_ns_; }
  [[nodiscard]] double arrivals_by(Nanos end_ns) const { return clock_.arrivals_by(end_ns); }
  void append_request(RequestBatch& batch, bool with_labels);

 private:
  struct StepPlan {
    Step step;
    double share;  // of the request's run time
  };

  // Above 0 and below 1.
  double draw_fraction() {
    return (static_cast<double>(static_cast<std::int64_t>(bits_() >> 12)) + 0.5) * 0x1p-52;
  }
  std::uint64_t draw_below(std::uint64_t count) {
    return (static_cast<unsigned __int128>(bits_()) * count) >> 64;
  }
  double draw_gap();
  double draw_run_s();
  std::uint32_t draw_key();
  void set_data(Step& step) const;
  void set_demand(Step& step, double run_s) const;

  const RequestClass& given_;
  const ClassNumbers& numbers_;
  int system_amps_;
  double tail_exponent_;
  std::vector<StepPlan> plan_;
  std::mt19937_64 bits_;  // the standard fixes its output, though not that of the distributions
  ArrivalClock clock_;
  Nanos next_arrival_ns_;
  std::uint32_t last_key_ = 0;
  std::uint32_t next_session_ = 0;
};

}  // namespace ampflow::traces
