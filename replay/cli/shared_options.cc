#include "replay/cli/shared_options.h"

namespace ampflow::cli {
namespace {

constexpr const char* kSystemGroup = "The system";
constexpr const char* kHostGroup = "This machine (no result depends on these)";
constexpr const char* kSpellingGroup = "Where a file does not show how to read it";

Flag setting_flag(const char* name, const char* meaning) {
  return {
      .name = name, .value = "KEY=VALUE", .meaning = meaning, .group = kSystemGroup, .takes_setting = true};
}

void add_time(OptionList& list, const Flag& flag, std::string& kept) {
  list.add(flag, {}, [&kept, name = flag.name](const std::string& text) {
    study::moment_of(name, text);  // a slip is reported before a long input is read
    kept = text;
  });
}

}  // namespace

void add_system_options(OptionList& list, Options& options) {
  list.add({"--system", "F.toml", "The system as it is", kSystemGroup}, options.system.system_file);
  list.add(setting_flag("--logged", "One setting of the system as it is, such as system.nodes=4"),
           options.system.logged);
}

void add_change_file(OptionList& list, Options& options) {
  list.add({"--change", "F.toml", "A what-if, laid over it", kSystemGroup}, options.system.change_file);
}

void add_what_if_options(OptionList& list, Options& options) {
  add_change_file(list, options);
  list.add(setting_flag("--set", "One setting of the what-if, such as awt.total=120"), options.system.set);
}

void add_host_options(OptionList& list, Options& options) {
  constexpr int kThreadsMax = 1024;
  list.add({"--threads", "N", "Use at most this many; the default is as many as pay", kHostGroup},
           options.host.threads, 1, kThreadsMax);
  list.add(
      {"--topology", "TEXT", "Lay out for a made-up machine, such as \"numa:2 core:4 pu:1\"", kHostGroup},
      options.host.topology);
  list.add({"--simd", "TARGET", "One of those that `ampflow topology` lists", kHostGroup}, options.host.simd);
}

void add_encoding(OptionList& list, Options& options) {
  list.add({"--encoding", "NAME", "Such as windows-1252; the default is UTF-8", kSpellingGroup},
           options.encoding);
}

void add_table_options(OptionList& list, Options& options) {
  using traces::DecimalMark;
  list.add_choice(
      {.name = "--decimal-mark", .meaning = "Whether one and a half is 1.5 or 1,5", .group = kSpellingGroup},
      options.spelling.decimal_mark, {{"point", DecimalMark::kPoint}, {"comma", DecimalMark::kComma}});
  add_encoding(list, options);
}

void add_reading_options(OptionList& list, Options& options) {
  using traces::DateOrder;
  list.add(
      {.name = "INPUT",
       .meaning =
           "DBQL exports or trace CSVs, as files, folders or zips, or one .aft file; - is standard input",
       .required = true},
      options.inputs);
  list.add_choice({.name = "--date-order",
                   .meaning = "Whether 03/04/2026 is day first or month first",
                   .group = kSpellingGroup},
                  options.spelling.date_order,
                  {{"dmy", DateOrder::kDayFirst}, {"mdy", DateOrder::kMonthFirst}});
  add_table_options(list, options);
}

void add_only_input(OptionList& list, Options& options, const std::string& name, const std::string& meaning) {
  list.add({.name = name, .meaning = meaning, .required = true}, {},
           [&options](const std::string& input) { options.inputs = {input}; });
}

void add_json(OptionList& list, Options& options) {
  list.add({.name = "--json", .meaning = "Print JSON in place of text"}, options.json);
}

void add_generator_options(OptionList& list, Options& options, std::int64_t& seed,
                           const std::string& meaning_of_set) {
  list.add({"--seed", "N", "Another seed gives another trace; the default is 1"}, seed);
  list.add({"--set", "KEY=VALUE", meaning_of_set}, options.system.set);
}

void add_result_options(OptionList& list, Options& options, const Meanings& meanings) {
  list.add({.name = "--goal",
            .value = "GOAL",
            .meaning = "Such as \"response_s.p95<=10\"; " + meanings.of_goal,
            .required = meanings.goal_is_required},
           options.goals);
  list.add({"-o,--out", "DIR", meanings.of_out}, options.out);
  add_json(list, options);
  add_time(list,
           {"--from", "TIME",
            "Score only what arrives from then on, such as \"2026-03-14 08:00\"; earlier work still runs"},
           options.from);
  add_time(list, {"--to", "TIME", "And only what arrives before then"}, options.to);
}

void add_replay_options(OptionList& list, Options& options, const Meanings& meanings) {
  add_result_options(list, options, meanings);
  add_reading_options(list, options);
  add_system_options(list, options);
  add_what_if_options(list, options);
  add_host_options(list, options);
}

}  // namespace ampflow::cli
