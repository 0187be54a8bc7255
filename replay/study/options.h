#pragma once
#include <string>
#include <vector>

#include "core/moment.h"
#include "replay/analysis/window.h"
#include "traces/trace.h"

namespace ampflow::study {

// The system as it is, and the what-if laid over it.
struct SystemOptions {
  std::string system_file;
  std::vector<std::string> logged;
  std::string change_file;
  std::vector<std::string> set;
};

struct HostOptions {
  int threads = 0;
  std::string topology;
  std::string simd = "best";
};

// What a command is asked, in the user's words. Text that was not given is empty.
struct Options {
  std::vector<std::string> inputs;
  std::string encoding;
  traces::Spelling spelling;
  SystemOptions system;
  HostOptions host;
  std::string from;
  std::string to;
  std::vector<std::string> goals;
  std::string out;
  bool json = false;

  // No output may replace one of these.
  [[nodiscard]] std::vector<std::string> files_read() const;

  // These throw InputError.
  [[nodiscard]] std::unique_ptr<traces::Trace> read_inputs(const traces::ReadProgress& progress) const;
  // On the clock of a settled trace.
  [[nodiscard]] analysis::Window window(const traces::TraceFacts& facts) const;
};

// Whether the file will give the same bytes again, as a pipe will not.
bool is_repeatable(const std::string& path);
// The value of --from or --to. Throws InputError.
Moment moment_of(const std::string& flag, const std::string& text);

}  // namespace ampflow::study
