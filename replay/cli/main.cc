#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <iostream>
#include <map>

#ifdef AMPFLOW_MIMALLOC
#include <mimalloc-new-delete.h>
#endif

#include "core/input_error.h"
#include "core/text.h"
#include "replay/cli/options.h"
#include "traces/generator/built_in_profiles.h"

namespace ampflow::cli {
namespace {

constexpr int kBadInput = 2;

void add_system_options(CLI::App& command, SystemOptions& options) {
  const std::string group = "The system";
  command.add_option("--system", options.system_file, "The system as it is")
      ->type_name("F.toml")
      ->group(group);
  command.add_option("--logged", options.logged, "One setting of the system as it is")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->group(group);
}

void add_what_if_options(CLI::App& command, SystemOptions& options) {
  const std::string group = "The system";
  command.add_option("--change", options.change_file, "A what-if, laid over it")
      ->type_name("F.toml")
      ->group(group);
  command.add_option("--set", options.set, "One setting of the what-if")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->group(group);
}

void add_host_options(CLI::App& command, HostOptions& options) {
  const std::string group = "This machine (no result depends on these)";
  command.add_option("--threads", options.threads, "Use at most this many; the default is as many as pay")
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("N")
      ->group(group);
  command
      .add_option("--topology", options.topology,
                  "Lay out for a made-up machine, such as \"numa:2 core:4 pu:1\"")
      ->group(group);
  command.add_option("--simd", options.simd, "One of those that `ampflow topology` lists")
      ->type_name("TARGET")
      ->group(group);
}

template <class Choice>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Choice& choice,
                        const std::map<std::string, Choice>& choices) {
  return command
      .add_option_function<std::string>(
          name, [&choice, choices](const std::string& word) { choice = choices.at(word); })
      ->check(CLI::IsMember(choices))
      ->type_name("")
      ->group("Where a file does not show how to read it");
}

void add_encoding(CLI::App& command, Options& options) {
  command.add_option("--encoding", options.encoding, "Such as windows-1252; the default is UTF-8")
      ->type_name("NAME")
      ->group("Where a file does not show how to read it");
}

void add_table_options(CLI::App& command, Options& options) {
  using traces::DecimalMark;
  add_choice(command, "--decimal-mark", options.spelling.decimal_mark,
             {{"point", DecimalMark::kPoint}, {"comma", DecimalMark::kComma}});
  add_encoding(command, options);
}

void add_reading_options(CLI::App& command, Options& options) {
  using traces::DateOrder;
  command
      .add_option("INPUT", options.inputs,
                  "DBQL exports, trace CSVs or one .aft file; plain, gzip or zstd; - is standard input")
      ->required()
      ->type_name("");
  add_choice(command, "--date-order", options.spelling.date_order,
             {{"dmy", DateOrder::kDayFirst}, {"mdy", DateOrder::kMonthFirst}});
  add_table_options(command, options);
}

void add_only_input(CLI::App& command, Options& options, const std::string& name,
                    const std::string& meaning) {
  command
      .add_option_function<std::string>(
          name, [&options](const std::string& input) { options.inputs = {input}; }, meaning)
      ->required()
      ->type_name("");
}

CLI::Option* add_json(CLI::App& command, Options& options) {
  return command.add_flag("--json", options.json, "Print JSON in place of text");
}

void add_result_options(CLI::App& command, Options& options) {
  command.add_option("--out", options.out, "Write summary.json, requests.csv and sawt.csv here")
      ->type_name("DIR");
  add_json(command, options);
}

CLI::Option* add_trace_output(CLI::App& command, Options& options) {
  CLI::Option* out =
      command.add_option("-o,--out", options.out, "F.aft or F.csv; - is standard output")->type_name("FILE");
  add_choice(command, "--format", options.format, {{"aft", TraceFormat::kAft}, {"csv", TraceFormat::kCsv}})
      ->description("The default is csv for a name that ends in .csv, or else aft")
      ->group("Options");
  return out;
}

void add_generator_options(CLI::App& command, Options& options, const std::string& meaning_of_set) {
  command.add_option("--seed", options.generator.seed, "Another seed gives another trace; the default is 1")
      ->type_name("N");
  command.add_option("--set", options.system.set, meaning_of_set)
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void describe_replay(CLI::App& command, Options& options) {
  add_result_options(command, options);
  add_reading_options(command, options);
  add_system_options(command, options.system);
  add_what_if_options(command, options.system);
  add_host_options(command, options.host);
  command.footer(
      "Examples:\n  ampflow replay dbql.csv\n"
      "  ampflow replay dbql.csv --logged system.nodes=4 --logged system.cores_per_node=24 --set "
      "awt.total=120");
}

void describe_demo(CLI::App& command, Options& options) {
  add_result_options(command, options);
  add_generator_options(command, options, "A what-if, or a trace. or class. key of the profile mixed");
  add_host_options(command, options.host);
  command.footer("Examples:\n  ampflow demo\n  ampflow demo --set system.nodes=60");
}

void describe_import(CLI::App& command, Options& options) {
  add_trace_output(command, options)->required();
  add_reading_options(command, options);
  add_system_options(command, options.system);
  command.footer(
      "Examples:\n  ampflow import dbql.csv.gz --logged system.nodes=4 --logged system.cores_per_node=24 -o "
      "day.aft\n  ampflow import day.aft -o day.csv");
}

void describe_generate(CLI::App& command, Options& options) {
  add_only_input(command, options, "PROFILE",
                 fmt::format("{}, or a TOML file", fmt::join(traces::kBuiltInProfileNames, ", ")));
  CLI::Option* out = add_trace_output(command, options);
  add_generator_options(command, options, "One key of the profile, such as trace.hours=48");
  add_choice(command, "--print", options.generator.printed,
             {{"profile", Printed::kProfile}, {"system", Printed::kSystem}})
      ->description("In place of a trace: the profile's TOML, or the system that it is meant for")
      ->group("Options")
      ->excludes(out);
  add_encoding(command, options);
  command.footer(
      "Example:\n  ampflow generate mixed -o day.aft\n  ampflow generate mixed --print system > day.toml\n"
      "  ampflow replay day.aft --system day.toml");
}

void describe_skew(CLI::App& command, Options& options) {
  add_only_input(command, options, "ROWS", "A table's rows as CSV; plain, gzip or zstd; - is standard input");
  command.add_option("--key", options.skew.keys, "A candidate primary index; repeat it to compare several")
      ->type_name("COLUMN[,COLUMN]")
      ->required()
      ->allow_extra_args(false);
  command.add_option("--table", options.skew.table, "Print the first key's amp_rows as TOML for this table")
      ->type_name("NAME")
      ->excludes(add_json(command, options));
  add_table_options(command, options);
  add_system_options(command, options.system);
  add_what_if_options(command, options.system);
  command.footer(
      "Examples:\n  ampflow skew sales.csv --key store_id --key store_id,sale_date\n"
      "  ampflow skew sales.csv --key sale_id --logged system.nodes=4 --set system.nodes=8");
}

void describe_topology(CLI::App& command, Options& options) {
  add_json(command, options);
  add_system_options(command, options.system);
  add_what_if_options(command, options.system);
  add_host_options(command, options.host);
  command.footer("Example:\n  ampflow topology --set system.nodes=100");
}

struct Command {
  const char* name;
  const char* purpose;
  void (*describe)(CLI::App&, Options&);
  std::string (*run)(const Options&);
};

constexpr auto kCommands = std::to_array<Command>({
    {"demo", "Replay a made-up day on a large system", describe_demo, run_demo},
    {"replay", "Replay a DBQL export or a trace", describe_replay, run_replay},
    {"import", "Convert once to a binary trace, or back to a trace CSV", describe_import, run_import},
    {"generate", "Make up a trace from a profile", describe_generate, run_generate},
    {"skew", "Count rows per AMP for candidate primary indexes", describe_skew, run_skew},
    {"topology", "Show how a system's AMPs are laid out on this machine", describe_topology, run_topology},
});

int run(int argc, char** argv) {
  Options options;
  CLI::App app("Replays a Teradata log against a model of its AMPs, to show when AMP worker tasks run out.",
               "ampflow");
  app.set_version_flag("--version", "ampflow " AMPFLOW_VERSION);
  app.require_subcommand(0, 1);
  for (const Command& command : kCommands)
    command.describe(*app.add_subcommand(command.name, command.purpose), options);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(
        {.what = printable(error.what()), .fix = "see ampflow --help, or ampflow COMMAND --help"});
  }
  const auto* const chosen = std::ranges::find_if(
      kCommands, [&](const Command& command) { return app.got_subcommand(command.name); });
  if (chosen == kCommands.end()) {
    std::cerr << app.help();
    return kBadInput;
  }
  if (!(std::cout << chosen->run(options) << std::flush)) {
    throw InputError({.what = "cannot write to standard output", .fix = "check where it leads"});
  }
  return 0;
}

}  // namespace
}  // namespace ampflow::cli

int main(int argc, char** argv) {
  try {
    return ampflow::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
  }
  return ampflow::cli::kBadInput;
}
