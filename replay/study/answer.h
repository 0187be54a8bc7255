#pragma once
#include <string>

namespace ampflow::study {

struct Answer {
  std::string text;    // for standard output
  bool passed = true;  // false if a goal or comparison failed
};

}  // namespace ampflow::study
