#pragma once
#include <chrono>
#include <cstdint>
#include <string_view>

#include "core/results.h"

namespace ampflow::report {

// On standard error, if that is a terminal, and only once the work has proved slow. It wipes itself away.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { wipe(); }

  [[nodiscard]] bool wanted() const { return wanted_; }
  void show(std::string_view activity, double done);
  void wipe();

 private:
  using Clock = std::chrono::steady_clock;
  bool wanted_;
  bool drawn_ = false;
  Clock::time_point next_drawing_;
};

class ReplayProgress final : public Observer {
 public:
  ReplayProgress(ProgressBar& bar, std::uint64_t requests) : bar_(bar), requests_(requests) {}

  void request_ended(const RequestResult& /*result*/, const RequestDetail& /*detail*/) override {
    // Reading the clock costs as much as a small request.
    if (++ended_ % 32 == 0)
      bar_.show("Replaying", static_cast<double>(ended_) / static_cast<double>(requests_));
  }

 private:
  ProgressBar& bar_;
  std::uint64_t requests_;
  std::uint64_t ended_ = 0;
};

}  // namespace ampflow::report
