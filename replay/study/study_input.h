#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "replay/analysis/scored_replay.h"
#include "replay/planning/what_if.h"
#include "replay/study/host.h"
#include "replay/study/scenario.h"

namespace ampflow::study {

// An input and its system, read and settled once, to be replayed under many what-ifs.
class StudyInput {
 public:
  StudyInput(const Options& options, bool fingerprinted);

  [[nodiscard]] const traces::Trace& trace() const { return *trace_; }
  [[nodiscard]] std::vector<std::string> what_ifs() const { return scenario_.what_ifs(); }
  [[nodiscard]] const analysis::Window& window() const { return window_; }
  // Throws InputError.
  [[nodiscard]] Settings settings(const planning::WhatIf& what_if) const;

  // {result}, and `diagnosis` if asked for. It may be called from several threads. Throws InputError.
  [[nodiscard]] planning::Json replay(const planning::WhatIf& what_if, int threads, bool diagnose) const;

  // A hash of all that results depend on, but for the what-if and the program. Empty if it was not asked for,
  // or if some settings came through a pipe and cannot be looked at again.
  [[nodiscard]] std::optional<std::uint64_t> fingerprint() const { return fingerprint_; }
  // The what-if's part, with the files that the settings name.
  [[nodiscard]] std::uint64_t fingerprint(const planning::WhatIf& what_if) const;

 private:
  const Options& options_;
  Host host_;
  Scenario scenario_;
  std::unique_ptr<traces::Trace> trace_;
  Settings settled_;
  analysis::Window window_;
  std::optional<std::uint64_t> fingerprint_;
};

// Continues `hash` over the bytes of a file.
std::uint64_t hash_file(const std::string& path, std::uint64_t hash);

}  // namespace ampflow::study
