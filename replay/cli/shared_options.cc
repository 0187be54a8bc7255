#include "replay/cli/command.h"

namespace ampflow::cli {
namespace {

constexpr const char* kSystemGroup = "The system";
constexpr const char* kHostGroup = "This machine (no result depends on these)";
constexpr const char* kSpellingGroup = "Where a file does not show how to read it";

}  // namespace

void add_system_options(OptionList& list, SystemOptions& options) {
  list.add({"--system", "F.toml", "The system as it is", kSystemGroup}, options.system_file);
  list.add({"--logged", "KEY=VALUE", "One setting of the system as it is", kSystemGroup}, options.logged);
}

void add_change_file(OptionList& list, SystemOptions& options) {
  list.add({"--change", "F.toml", "A what-if, laid over it", kSystemGroup}, options.change_file);
}

void add_what_if_options(OptionList& list, SystemOptions& options) {
  add_change_file(list, options);
  list.add({"--set", "KEY=VALUE", "One setting of the what-if", kSystemGroup}, options.set);
}

void add_host_options(OptionList& list, HostOptions& options) {
  constexpr int kThreadsMax = 1024;
  list.add({"--threads", "N", "Use at most this many; the default is as many as pay", kHostGroup},
           options.threads, 1, kThreadsMax);
  list.add(
      {"--topology", "TEXT", "Lay out for a made-up machine, such as \"numa:2 core:4 pu:1\"", kHostGroup},
      options.topology);
  list.add({"--simd", "TARGET", "One of those that `ampflow topology` lists", kHostGroup}, options.simd);
}

void add_encoding(OptionList& list, Options& options) {
  list.add({"--encoding", "NAME", "Such as windows-1252; the default is UTF-8", kSpellingGroup},
           options.encoding);
}

void add_table_options(OptionList& list, Options& options) {
  using traces::DecimalMark;
  list.add_choice({.name = "--decimal-mark", .group = kSpellingGroup}, options.spelling.decimal_mark,
                  {{"point", DecimalMark::kPoint}, {"comma", DecimalMark::kComma}});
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
  list.add_choice({.name = "--date-order", .group = kSpellingGroup}, options.spelling.date_order,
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

void add_trace_output(OptionList& list, Options& options, bool required) {
  list.add({.name = "-o,--out",
            .value = "FILE",
            .meaning = "F.aft or F.csv; - is standard output",
            .required = required},
           options.out);
  list.add_choice(
      {.name = "--format", .meaning = "The default is csv for a name that ends in .csv, or else aft"},
      options.format, {{"aft", TraceFormat::kAft}, {"csv", TraceFormat::kCsv}});
}

void add_generator_options(OptionList& list, Options& options, const std::string& meaning_of_set) {
  list.add({"--seed", "N", "Another seed gives another trace; the default is 1"}, options.generator.seed);
  list.add({"--set", "KEY=VALUE", meaning_of_set}, options.system.set);
}

}  // namespace ampflow::cli
