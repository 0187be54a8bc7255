#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#ifdef AMPFLOW_MIMALLOC
#include <mimalloc-new-delete.h>
#endif

#include "core/input_error.h"
#include "core/text.h"
#include "replay/cli/options.h"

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

void add_reading_options(CLI::App& command, Options& options) {
  using traces::DateOrder;
  using traces::DecimalMark;
  command
      .add_option("INPUT", options.inputs,
                  "DBQL exports, trace CSVs or one .aft file; plain, gzip or zstd; - is standard input")
      ->required()
      ->type_name("");
  add_choice(command, "--date-order", options.spelling.date_order,
             {{"dmy", DateOrder::kDayFirst}, {"mdy", DateOrder::kMonthFirst}});
  add_choice(command, "--decimal-mark", options.spelling.decimal_mark,
             {{"point", DecimalMark::kPoint}, {"comma", DecimalMark::kComma}});
  command.add_option("--encoding", options.encoding, "Such as windows-1252; the default is UTF-8")
      ->type_name("NAME")
      ->group("Where a file does not show how to read it");
}

CLI::App& add_import(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("import", "Convert once to a binary trace, or back to a trace CSV");
  command.add_option("-o,--out", options.out, "F.aft or F.csv; - is standard output")
      ->required()
      ->type_name("FILE");
  add_choice(command, "--format", options.format, {{"aft", TraceFormat::kAft}, {"csv", TraceFormat::kCsv}})
      ->description("The default is csv for a name that ends in .csv, or else aft")
      ->group("Options");
  add_reading_options(command, options);
  add_system_options(command, options.system);
  command.footer(
      "Examples:\n  ampflow import dbql.csv.gz --logged system.nodes=4 --logged system.cores_per_node=24 -o "
      "day.aft\n  ampflow import day.aft -o day.csv");
  return command;
}

int run(int argc, char** argv) {
  Options options;
  CLI::App app("Replays a Teradata log against a model of its AMPs, to show when AMP worker tasks run out.",
               "ampflow");
  app.set_version_flag("--version", "ampflow " AMPFLOW_VERSION);
  app.require_subcommand(0, 1);

  CLI::App& replay = *app.add_subcommand("replay", "Replay a DBQL export or a trace");
  replay.add_option("--out", options.out, "Write summary.json, requests.csv and sawt.csv here")
      ->type_name("DIR");
  add_reading_options(replay, options);
  replay.footer(
      "Examples:\n  ampflow replay dbql.csv\n"
      "  ampflow replay dbql.csv --logged system.nodes=4 --logged system.cores_per_node=24 --set "
      "awt.total=120");

  const CLI::App& import_command = add_import(app, options);

  CLI::App& topology =
      *app.add_subcommand("topology", "Show how a system's AMPs are laid out on this machine");
  topology.footer("Example:\n  ampflow topology --set system.nodes=100");

  for (CLI::App* command : {&replay, &topology}) {
    command->add_flag("--json", options.json, "Print JSON in place of text");
    add_system_options(*command, options.system);
    add_what_if_options(*command, options.system);
    add_host_options(*command, options.host);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(
        {.what = printable(error.what()), .fix = "see ampflow --help, or ampflow COMMAND --help"});
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kBadInput;
  }
  auto* run_command = run_topology;
  if (replay.parsed()) run_command = run_replay;
  if (import_command.parsed()) run_command = run_import;
  if (!(std::cout << run_command(options) << std::flush)) {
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
