#pragma once
#include <string>

#include "replay/analysis/scored_replay.h"

namespace ampflow::report {

// What a replay comes to, in a title and three sentences.
struct Verdict {
  explicit Verdict(const analysis::Replayed& replayed);

  std::string title;
  std::string when;
  std::string who;
  std::string advice;
};

// clear, saturated, stopped or overloaded.
std::string_view verdict_word(const analysis::Score& score);
// Such as Work01.
std::string work_type_name(int type);

}  // namespace ampflow::report
