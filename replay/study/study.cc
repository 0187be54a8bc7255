#include "replay/study/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/report/pages.h"
#include "replay/report/progress_bar.h"
#include "replay/report/result_json.h"
#include "replay/report/wording.h"
#include "traces/work/work.h"

namespace ampflow::study {
namespace {

using planning::Json;
using planning::WhatIf;

constexpr int kFormatVersion = 1;

Json refusal(const InputError& error) { return {{"refused", error.what()}}; }

// A job is a what-if, followed by this, by which another rank can tell that it has read the same input.
std::string proof(const StudyInput& input, const WhatIf& what_if) {
  return fmt::format("{:x} {:x}", input.fingerprint().value_or(0), input.fingerprint(what_if));
}

std::string do_job(const StudyInput& input, const Lanes::Job& job, int threads) {
  try {
    return planning::json_line(input.replay({job.begin(), job.end() - 1}, threads, false));
  } catch (const InputError& error) {
    return planning::json_line(refusal(error));
  }
}

// Other processes read the files too.
void refuse_pipes(const Options& options) {
  for (const std::string& path : options.files_read()) {
    if (is_repeatable(path)) continue;
    throw InputError({.where = printable(path),
                      .what = "under mpirun every rank reads the input, and a pipe reaches only one",
                      .fix = "save it as a file that every machine can see"});
  }
}

// A failure to read the input waits for the first job, so that only rank 0 has to report it.
void serve(const Options& options, Lanes& lanes) {
  std::optional<StudyInput> input;
  std::exception_ptr failure;
  try {
    refuse_pipes(options);
    input.emplace(options, true);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  lanes.serve([&](const Lanes::Job& job, int threads) {
    if (failure) std::rethrow_exception(failure);
    if (job.back() == proof(*input, {job.begin(), job.end() - 1})) return do_job(*input, job, threads);
    throw InputError({.what = "the input, the settings or the release of ampflow differ from those on rank 0",
                      .fix = "give every machine the same files and the same program"});
  });
}

}  // namespace

Answer Study::conduct(const std::string& command, const Options& options,
                      const std::function<Answer(Study&)>& lead) {
  Lanes lanes(options.host.threads);
  if (!lanes.leads()) {
    serve(options, lanes);
    return {};
  }
  Study study(command, options, lanes);
  return lead(study);
}

Study::Study(std::string command, const Options& options, Lanes& lanes)
    : command_(std::move(command)), options_(options), lanes_(lanes), goals_(options.goals) {
  if (options.out.empty()) return;
  folder_.emplace(options.out, options.files_read());
  // What cannot be written is refused now, and not after the replays.
  for (const char* ending : {".json", ".html"}) {
    const report::OutputFile trial(folder_->path(command_ + ending));
  }
}

const StudyInput& Study::input() {
  if (input_) return *input_;
  if (lanes_.spans_ranks()) refuse_pipes(options_);
  input_.emplace(options_, folder_ || lanes_.spans_ranks());
  if (folder_ && input_->fingerprint()) {
    journal_.emplace(folder_->path(command_ + ".journal"),
                     hash_file("/proc/self/exe", *input_->fingerprint()));
  }
  return *input_;
}

planning::Replayer Study::replayer() {
  return [this](std::span<const WhatIf> what_ifs) { return replay(what_ifs); };
}

Json Study::replay_as_it_is() {
  const WhatIf none;
  check_goals({&none, 1});
  return run_of(none, input().replay(none, lanes_.own_threads(), true));
}

// Against the first system that holds together, since a what-if may be what mends the described one.
void Study::check_goals(std::span<const WhatIf> what_ifs) {
  const TraceNames& names = input().trace().names();
  for (auto what_if = what_ifs.begin(); what_if != what_ifs.end() && !goals_checked_; ++what_if) {
    Json blank;
    try {
      const Settings settings = input_->settings(*what_if);
      blank = report::blank_result(settings, traces::names_of_work(names, settings));
    } catch (const InputError&) {
      continue;
    }
    goals_.check_fields(blank);
    goals_checked_ = true;
  }
}

Json Study::run_of(const WhatIf& what_if, const Json& outcome) {
  Json run = {{"settings", planning::settings_json(what_if)}};
  run.update(outcome);
  if (run.contains("refused")) {
    if (first_refusal_.empty()) first_refusal_ = run.at("refused");
    return run;
  }
  any_result_ = true;
  disks_limited_ =
      disks_limited_ || std::ranges::any_of(input_->settings(what_if).node_kinds(),
                                            [](const NodeKind& kind) { return kind.disk_mb_per_s > 0; });
  disks_used_ = disks_used_ || run.at("result").at("nodes").at("disk_mb_per_s_max") > 0;
  if (!goals_.empty()) run["goals"] = goals_.judge(run.at("result"));
  return run;
}

std::vector<Json> Study::replay(std::span<const WhatIf> what_ifs) {
  check_goals(what_ifs);
  std::vector<Json> runs(what_ifs.size());
  std::vector<Lanes::Job> jobs;
  std::vector<std::pair<std::size_t, std::uint64_t>> place_and_trial;  // by job
  for (std::size_t place = 0; place < runs.size(); ++place) {
    try {
      const std::uint64_t trial = input_->fingerprint(what_ifs[place]);
      if (const std::optional<std::string> kept = journal_ ? journal_->find(trial) : std::nullopt) {
        runs[place] = Json::parse(*kept);
        ++resumed_;
        continue;
      }
      place_and_trial.emplace_back(place, trial);
      jobs.emplace_back(what_ifs[place]).push_back(proof(*input_, what_ifs[place]));
    } catch (const InputError& error) {
      runs[place] = refusal(error);
    }
  }

  report::ProgressBar bar;
  double ended = 0;
  lanes_.run(
      jobs, [&](const Lanes::Job& job, int threads) { return do_job(*input_, job, threads); },
      [&](std::size_t job, const std::string& outcome) {
        const auto [place, trial] = place_and_trial[job];
        runs[place] = Json::parse(outcome);
        if (journal_ && runs[place].contains("result")) journal_->add(trial, outcome);
        bar.show("Replaying", ++ended / static_cast<double>(jobs.size()));
      });
  std::ranges::transform(what_ifs, runs, runs.begin(), std::bind_front(&Study::run_of, this));
  return runs;
}

std::vector<std::string> Study::notes() const {
  std::vector<std::string> notes = input_->trace().facts().notes;
  if (!disks_limited_) {
    notes.emplace_back("I/O was not checked, as no disk limit is set; system.disk_mb_per_s sets one.");
  } else if (!disks_used_) {
    notes.emplace_back("I/O was not checked, as the input does not say how much its requests read or write.");
  }
  return notes;
}

std::string Study::report(const Json& findings, const std::string& text) {
  if (!any_result_) throw std::runtime_error(first_refusal_);
  const traces::TraceFacts& facts = input_->trace().facts();
  Json json = {{"format_version", kFormatVersion},
               {"command", command_},
               {"input", report::input_json(facts)},
               {"assumptions", report::assumptions_json(facts, input_->window())},
               {"what_if", input_->what_ifs()}};
  json.update(findings);
  const std::vector<std::string> notes = this->notes();
  json["notes"] = notes;
  std::string json_text = report::json_text(json);
  if (folder_) {
    if (json.contains("runs")) folder_->add(command_ + ".html").write(report::chart_page(json));
    folder_->add(command_ + ".json").write(json_text);
    folder_->commit();
  }
  if (resumed_ > 0) {
    std::cerr << fmt::format("Took {} from an earlier {} in {}.\n", report::counted(resumed_, "replay"),
                             command_, printable(options_.out));
  }
  if (options_.json) return json_text;
  return notes.empty() ? text : text + "\nAssumed\n" + report::bulleted(notes);
}

}  // namespace ampflow::study
