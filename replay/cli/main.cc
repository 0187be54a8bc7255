#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <map>

#ifdef AMPFLOW_MIMALLOC
#include <mimalloc-new-delete.h>
#endif

#include "core/input_error.h"
#include "core/text.h"
#include "replay/cli/command.h"
#include "replay/cli/start_up.h"

namespace ampflow::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

std::multimap<int, CommandEntry>& entries() {
  static std::multimap<int, CommandEntry> by_place;
  return by_place;
}

class Cli11Options final : public OptionList {
 public:
  explicit Cli11Options(CLI::App& command) : command_(command) {}

  void add(const Flag& flag, bool& given) override { finish(flag, command_.add_flag(flag.name, given)); }
  void add(const Flag& flag, std::string& text) override {
    finish(flag, command_.add_option(flag.name, text));
  }
  void add(const Flag& flag, std::vector<std::string>& texts) override {
    finish(flag, command_.add_option(flag.name, texts)->allow_extra_args(!flag.name.starts_with('-')));
  }
  void add(const Flag& flag, int& number, int min, int max) override {
    finish(flag, command_.add_option(flag.name, number)->check(CLI::Range(min, max).description("")));
  }
  void add(const Flag& flag, std::int64_t& number) override {
    finish(flag, command_.add_option(flag.name, number));
  }
  void add(const Flag& flag, double& number, double min, double max) override {
    finish(flag, command_.add_option(flag.name, number)->check(CLI::Range(min, max).description("")));
  }
  void add(const Flag& flag, const std::vector<std::string>& words,
           std::function<void(const std::string&)> take) override {
    CLI::Option* option = command_.add_option_function<std::string>(flag.name, take);
    finish(flag, words.empty() ? option : option->check(CLI::IsMember(words)));
  }

 private:
  static void finish(const Flag& flag, CLI::Option* option) {
    option->description(flag.meaning)->type_name(flag.value)->group(flag.group)->required(flag.required);
    if (!flag.excludes.empty()) option->excludes(flag.excludes);
  }

  CLI::App& command_;
};

int run(int argc, char** argv) {
  CLI::App app("Replays a Teradata log against a model of its AMPs, to show when AMP worker tasks run out.",
               "ampflow");
  app.set_version_flag("--version", "ampflow " AMPFLOW_VERSION);
  app.require_subcommand(0, 1);
  std::map<const CLI::App*, std::unique_ptr<Command>> commands;
  for (const auto& [place, entry] : entries()) {
    CLI::App* command = app.add_subcommand(entry.name, entry.purpose);
    Cli11Options options(*command->footer(std::string("Examples:\n") + entry.examples));
    (commands[command] = entry.make())->describe(options);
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
  const Answer answer = commands.at(app.get_subcommands().front())->run();
  if (!(std::cout << answer.text << std::flush)) {
    throw InputError({.what = "cannot write to standard output", .fix = "check where it leads"});
  }
  return answer.passed ? 0 : kFailed;
}

}  // namespace

Registered::Registered(const CommandEntry& entry) noexcept { entries().emplace(entry.place, entry); }

}  // namespace ampflow::cli

int main(int argc, char** argv) {
  ampflow::cli::tune_libraries();
  try {
    return ampflow::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
  }
  return ampflow::cli::kBadInput;
}
