#pragma once
#include "replay/cli/command.h"
#include "replay/study/options.h"

// The options that several commands share.
namespace ampflow::cli {

using study::Options;

void add_system_options(OptionList& list, Options& options);
void add_change_file(OptionList& list, Options& options);
void add_what_if_options(OptionList& list, Options& options);
void add_host_options(OptionList& list, Options& options);
void add_encoding(OptionList& list, Options& options);
void add_table_options(OptionList& list, Options& options);
void add_reading_options(OptionList& list, Options& options);
void add_only_input(OptionList& list, Options& options, const std::string& name, const std::string& meaning);
void add_json(OptionList& list, Options& options);
void add_generator_options(OptionList& list, Options& options, std::int64_t& seed,
                           const std::string& meaning_of_set);

// --goal, --out, --json, --from and --to. What the first two mean depends on the command.
struct Meanings {
  std::string of_goal = "the exit status is 1 unless all are met";
  std::string of_out = "Write report.html, summary.json and the CSV files here";
  bool goal_is_required = false;
};
void add_result_options(OptionList& list, Options& options, const Meanings& meanings = {});
// Those, and all the others of a command that replays an input.
void add_replay_options(OptionList& list, Options& options, const Meanings& meanings = {});

}  // namespace ampflow::cli
