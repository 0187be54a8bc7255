#pragma once
#include <string>
#include <vector>

#include "traces/text/row.h"

namespace ampflow::cli {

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

struct Options {
  std::vector<std::string> inputs;
  std::string encoding;
  traces::Spelling spelling;
  SystemOptions system;
  HostOptions host;
  std::string out;
  bool json = false;
};

// Each returns what goes to standard output.
std::string run_replay(const Options& options);
std::string run_topology(const Options& options);

}  // namespace ampflow::cli
