#pragma once
#include <initializer_list>
#include <string>

#include "core/input_error.h"
#include "core/settings.h"

namespace ampflow {

// For settings that cannot hold together. Blames the first of `keys` that the user gave.
[[noreturn]] inline void refuse(const Settings& settings, std::initializer_list<std::string> keys,
                                Problem problem) {
  for (const std::string& key : keys) {
    const auto stated = settings.stated_at.find(key);
    if (problem.where.empty() && stated != settings.stated_at.end()) problem.where = stated->second;
  }
  throw InputError(problem);
}

}  // namespace ampflow
