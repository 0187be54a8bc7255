#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "replay/planning/what_if.h"

namespace ampflow::planning {

enum class Prefer : std::uint8_t { kByKey, kLowest, kHighest };

// The values among which `size` chooses.
struct SizeRange {
  // `range` is KEY=LO..HI. Throws InputError unless the setting can take both ends.
  SizeRange(const std::string& range, Prefer prefer);

  [[nodiscard]] WhatIf what_if(std::size_t index) const;

  std::string key;
  std::string ends;  // LO..HI
  bool whole = false;
  bool highest_is_best = false;
  // Hardware and load: once a value meets a goal, those after it should too.
  bool one_way = false;
  // The best first: both ends, and the numbers of three significant digits between them.
  std::vector<double> values;
};

}  // namespace ampflow::planning
