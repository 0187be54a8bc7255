#pragma once
#include <span>
#include <string>
#include <vector>

#include "replay/planning/what_if.h"

namespace ampflow::planning {

// Every combination of the values of a sweep.
struct Grid {
  // Each of `lists` is KEY=V1,V2,... Throws InputError for a slip. A number that the setting cannot take is
  // left for its own runs to refuse, as long as some value will do.
  Grid(std::span<const std::string> lists, const std::string& encoding);

  std::vector<std::string> keys;
  std::vector<WhatIf> points = {{}};  // the last key changes fastest
};

}  // namespace ampflow::planning
