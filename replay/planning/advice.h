#pragma once
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "replay/planning/effect.h"
#include "replay/planning/remedies.h"

namespace ampflow::planning {

// A remedy at one strength, replayed.
struct Trial {
  std::string kind;
  std::string cost;
  Remedy::Level level;
  Json run;
  Effect effect;
};

// The remedies that fit a diagnosis, replayed and ranked.
struct Advice {
  // `as_it_is` is the run without any, with its `diagnosis`. `found` has yet to be filled in from it.
  Advice(Json as_it_is, Case found, const Replayer& replay);

  // False if there are goals, and neither the system nor a recommended remedy meets them.
  [[nodiscard]] bool passed() const;
  // {baseline, conclusion, remedies, not_recommended, ...}
  [[nodiscard]] Json json() const;
  [[nodiscard]] std::string text() const;

  Json baseline;
  bool troubled = false;  // requests waited or were lost
  std::size_t replays = 0;
  std::vector<Trial> ranked;  // the best strength of each remedy, the best remedy first
};

}  // namespace ampflow::planning
