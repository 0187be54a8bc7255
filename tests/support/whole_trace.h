#pragma once
#include <array>
#include <string>
#include <vector>

#include "tests/support/memory_trace.h"
#include "tests/support/workspace.h"
#include "traces/trace.h"

namespace ampflow::test {

// All that a reader makes of a file.
struct WholeTrace {
  TraceNames names;
  traces::TraceFacts facts;
  std::vector<TestRequest> requests;
  std::vector<std::array<std::string, kLabels>> labels;
};

// On the default system.
WholeTrace read_whole(const std::string& path, bool with_labels = true);
WholeTrace read_bytes(const std::string& bytes);
// The message with which `bytes`, in a file called "input", are refused; empty if they are not.
std::string refusal_of(const std::string& bytes);

}  // namespace ampflow::test
