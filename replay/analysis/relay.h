#pragma once
#include <span>
#include <vector>

#include "core/results.h"
#include "core/system.h"
#include "replay/analysis/window.h"

namespace ampflow::analysis {

// Stands between the engine and other observers, and passes on only what lies in a window. It has periods cut
// at the window's ends and wherever `fine` asks, and joins the pieces again for all the others.
class Relay final : public Observer {
 public:
  // `fine` may be null.
  Relay(const System& system, Window window, std::span<Observer* const> observers, Observer* fine);

  [[nodiscard]] bool wants_detail() const override;
  [[nodiscard]] bool wants_labels() const override;
  [[nodiscard]] Nanos wanted_until_ns() const override { return window_.to_ns; }
  Nanos next_cut_ns(Nanos after_ns) override;

  void request_ended(const RequestResult& result, const RequestDetail& detail) override;
  void amp_seen(const Sighting& sighting) override;
  void period_ended(const Period& piece) override;

  // Passes on the last period, and returns the outcome as far as it lies in the window.
  Outcome finish(Outcome whole);

 private:
  void join(const Period& piece);
  void pass_on_joined();

  Nanos interval_ns_;
  Window window_;
  std::span<Observer* const> observers_;
  Observer* fine_;

  Nanos began_ns_ = kNever;  // the first arrival, which may lie well inside the first piece
  Tally so_far_;
  Period joined_;
  std::vector<AmpSample> amps_;  // empty between periods
  std::vector<NodeSample> nodes_;
  Outcome inside_{.first_arrival_ns = kNever};
  std::uint64_t ended_outside_ = 0;
};

}  // namespace ampflow::analysis
