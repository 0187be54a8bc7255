#pragma once
#include <cstdint>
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

enum class TraceFormat : std::uint8_t { kByName, kAft, kCsv };

enum class Printed : std::uint8_t { kNothing, kProfile, kSystem };

struct GeneratorOptions {
  std::int64_t seed = 1;
  Printed printed = Printed::kNothing;
};

struct SkewOptions {
  std::vector<std::string> keys;
  std::string table;
};

struct Options {
  std::vector<std::string> inputs;
  std::string encoding;
  traces::Spelling spelling;
  SystemOptions system;
  HostOptions host;
  std::string out;
  TraceFormat format = TraceFormat::kByName;
  bool json = false;
  GeneratorOptions generator;
  SkewOptions skew;

  // No output may replace one of these.
  [[nodiscard]] std::vector<std::string> files_read() const {
    std::vector<std::string> files = inputs;
    files.insert(files.end(), {system.system_file, system.change_file});
    return files;
  }
};

}  // namespace ampflow::cli
