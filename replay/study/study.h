#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "replay/planning/goals.h"
#include "replay/planning/journal.h"
#include "replay/report/output_folder.h"
#include "replay/study/answer.h"
#include "replay/study/lanes.h"
#include "replay/study/study_input.h"

namespace ampflow::study {

// Many replays of one input, on every core of every rank, kept in --out as they end.
class Study {
 public:
  // `lead` runs on rank 0, and any other rank replays for it. `command` names the files in --out.
  static Answer conduct(const std::string& command, const Options& options,
                        const std::function<Answer(Study&)>& lead);

  // The input is read at the first call, so that a slip in the options can be reported before.
  const StudyInput& input();
  [[nodiscard]] std::size_t lanes() const { return lanes_.size(); }

  planning::Replayer replayer();
  // With no what-if but the options', and with its diagnosis.
  planning::Json replay_as_it_is();

  // Adds the input and what was assumed to `findings`, writes --out, and gives the text or the JSON. Throws
  // if every replay was refused.
  std::string report(const planning::Json& findings, const std::string& text);

 private:
  Study(std::string command, const Options& options, Lanes& lanes);

  std::vector<planning::Json> replay(std::span<const planning::WhatIf> what_ifs);
  [[nodiscard]] std::vector<std::string> notes() const;
  void check_goals(std::span<const planning::WhatIf> what_ifs);
  planning::Json run_of(const planning::WhatIf& what_if, const planning::Json& outcome);

  std::string command_;
  const Options& options_;
  Lanes& lanes_;
  planning::Goals goals_;
  std::optional<report::OutputFolder> folder_;
  std::optional<StudyInput> input_;
  std::optional<planning::Journal> journal_;
  bool goals_checked_ = false;
  bool any_result_ = false;
  // In some replay.
  bool disks_limited_ = false;
  bool disks_used_ = false;
  std::string first_refusal_;
  std::size_t resumed_ = 0;
};

}  // namespace ampflow::study
