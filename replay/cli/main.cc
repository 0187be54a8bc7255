#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <map>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/cli/command.h"
#include "replay/cli/start_up.h"
#include "replay/cli/usage.h"

namespace ampflow::cli {
namespace {

constexpr const char* kPurpose =
    "Replays a Teradata log against a model of its AMPs, to show when AMP worker tasks run out";
constexpr const char* kExamples =
    "  ampflow demo --out results\n"
    "  ampflow export-sql > export.bteq\n"
    "  ampflow validate exports\n"
    "  ampflow advise exports --system system.toml";

std::multimap<int, CommandEntry>& entries() {
  static std::multimap<int, CommandEntry> by_place;
  return by_place;
}

// Hands a command's options to CLI11, and keeps their description.
class Cli11Options final : public OptionList {
 public:
  Cli11Options(CLI::App& command, Usage& usage) : command_(command), usage_(usage) {
    command.set_help_flag("-h,--help", "Print this help");
  }

  void add(const Flag& flag, bool& given) override {
    finish({.flag = flag, .takes_value = false}, command_.add_flag(flag.name, given));
  }
  void add(const Flag& flag, std::string& text) override {
    finish({flag}, command_.add_option(flag.name, text));
  }
  void add(const Flag& flag, std::vector<std::string>& texts) override {
    const OptionUsage usage{.flag = flag, .repeats = true};
    finish(usage, command_.add_option(flag.name, texts)->allow_extra_args(usage.is_positional()));
  }
  void add(const Flag& flag, int& number, int min, int max) override {
    finish({flag}, command_.add_option(flag.name, number)->check(CLI::Range(min, max)));
  }
  void add(const Flag& flag, std::int64_t& number) override {
    finish({flag}, command_.add_option(flag.name, number));
  }
  void add(const Flag& flag, double& number, double min, double max) override {
    finish({flag}, command_.add_option(flag.name, number)->check(CLI::Range(min, max)));
  }
  void add(const Flag& flag, const std::vector<std::string>& words,
           std::function<void(const std::string&)> take) override {
    CLI::Option* option = command_.add_option_function<std::string>(flag.name, take);
    if (!words.empty()) option->transform(CLI::IsMember(words, CLI::ignore_case));
    finish({.flag = flag, .words = words}, option);
  }

 private:
  void finish(const OptionUsage& usage, CLI::Option* option) {
    const Flag& flag = usage.flag;
    option->description(usage.meaning())->type_name("")->option_text(usage.value());
    option->group(flag.group)->required(flag.required);
    if (!flag.excludes.empty()) option->excludes(flag.excludes);
    // An unset variable of the shell would otherwise pass for an option left out.
    option->check(
        [](const std::string& value) { return std::string(value.empty() ? "the value is empty" : ""); });
    usage_.options.push_back(usage);
  }

  CLI::App& command_;
  Usage& usage_;
};

// The program with no command.
class Program final : public Command {
 public:
  explicit Program(const Manual& manual) : manual_(manual) {}

  void describe(OptionList& list) override {
    list.add({.name = "--version", .meaning = "Print the version"}, version_);
    list.add({.name = "--man", .meaning = "Print the man page"}, man_);
    list.add({.name = "--completion", .meaning = "Print the script with which bash completes commands"},
             completion_);
  }
  Answer run() override {
    if (version_) return {"ampflow " AMPFLOW_VERSION "\n"};
    if (man_) return {man_page(manual_)};
    if (completion_) return {bash_completion(manual_)};
    throw InputError({.what = "a command is needed", .fix = "see ampflow --help"});
  }

 private:
  const Manual& manual_;
  bool version_ = false;
  bool man_ = false;
  bool completion_ = false;
};

std::string did_you_mean(const std::string& word, const std::vector<std::string>& names) {
  constexpr std::size_t kSlipsMax = 2;
  auto guess = std::ranges::find_if(
      names, [&](const std::string& name) { return name.starts_with(word) || word.starts_with(name); });
  if (guess == names.end()) {
    guess = std::ranges::find(names, nearest(word, names));
    if (edit_distance(word, *guess) > kSlipsMax) return "";
  }
  return "did you mean " + *guess + "? If not, ";
}

// CLI11 wants them last first, and would take the word after "--out=" as its value.
std::vector<std::string> for_cli11(const std::vector<std::string>& words) {
  std::vector<std::string> split;
  for (const std::string& word : words) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      split.insert(split.end(), {word.substr(0, word.size() - 1), ""});
    } else {
      split.push_back(word);
    }
  }
  std::ranges::reverse(split);
  return split;
}

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(0, 1)->allow_extras();  // so that the message about them is ours
    add(app_, manual_.program, std::make_unique<Program>(manual_));
    app_.footer(app_.get_footer() + "\n\n" + kExitStatuses +
                "\nampflow COMMAND --help has a command's options.");
    for (const auto& [place, entry] : entries()) {
      add(*app_.add_subcommand(entry.name, entry.purpose)->group("Commands"),
          manual_.commands.emplace_back(Usage{entry.name, entry.purpose, entry.examples}), entry.make());
    }
    app_.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app_.get_formatter()->label("Positionals", "Arguments");
  }

  [[nodiscard]] std::string help() const { return app_.help(); }

  Answer run(std::vector<std::string> words) {
    if (words.front() == "help") words.front() = "--help";
    try {
      app_.parse(for_cli11(words));
    } catch (const CLI::CallForHelp&) {
      return {help()};
    } catch (const CLI::RequiredError& error) {
      refuse_unknown_words();  // a misspelt option is why a required one seems missing
      throw InputError({.what = error.what(),
                        .fix = see_help() + "; for example:\n         " + usage().example_lines().front()});
    } catch (const CLI::ParseError& error) {
      throw InputError({.what = printable(error.what()), .fix = see_help()});
    }
    refuse_unknown_words();
    const bool asks_about_program = !app_.parse_order().empty();
    return commands_.at(asks_about_program ? &app_ : &chosen())->run();
  }

 private:
  void add(CLI::App& app, Usage& usage, std::unique_ptr<Command> command) {
    Cli11Options options(*app.footer("Examples:\n" + usage.examples), usage);
    command->describe(options);
    commands_[&app] = std::move(command);
  }

  [[nodiscard]] const CLI::App& chosen() const {
    return app_.get_subcommands().empty() ? app_ : *app_.get_subcommands().front();
  }

  [[nodiscard]] const Usage& usage() const { return manual_.of(chosen().get_name()); }

  [[nodiscard]] std::string see_help() const {
    return &chosen() == &app_ ? "see ampflow --help" : "see ampflow " + chosen().get_name() + " --help";
  }

  void refuse_unknown_words() const {
    std::vector<std::string> unknown = app_.remaining(/*recurse=*/true);
    std::erase(unknown, "--");
    if (unknown.empty()) return;
    const std::string& word = unknown.front();
    Problem problem{.what = "this was not expected", .found = excerpt(word), .fix = see_help()};
    if (!app_.remaining().empty() && &chosen() != &app_) {
      problem.fix = "put the command first, and then its options; " + problem.fix;
    } else if (word.starts_with('-')) {
      problem.what = "there is no such option";
      problem.fix = did_you_mean(word.substr(0, word.find('=')), usage().option_names()) + problem.fix;
    } else if (&chosen() == &app_) {
      problem.what = "there is no such command";
      problem.fix = did_you_mean(word, manual_.command_names()) + problem.fix;
    }
    throw InputError(problem);
  }

  Manual manual_{.program = {"ampflow", kPurpose, kExamples}};
  CLI::App app_{kPurpose, "ampflow"};
  std::map<const CLI::App*, std::unique_ptr<Command>> commands_;
};

int run(int argc, char** argv) {
  CommandLine command_line;
  if (argc <= 1) {
    std::cerr << command_line.help();
    return kBadInput;
  }
  const Answer answer = command_line.run({argv + 1, argv + argc});
  if (!(std::cout << answer.text << std::flush)) {
    throw InputError({.what = "cannot write to standard output", .fix = "check where it leads"});
  }
  return answer.passed ? 0 : kFailed;
}

}  // namespace

Registered::Registered(const CommandEntry& entry) noexcept { entries().emplace(entry.place, entry); }

}  // namespace ampflow::cli

int main(int argc, char** argv) {
  ampflow::cli::start_up();
  try {
    return ampflow::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    ampflow::cli::exit_out_of_memory();
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
  }
  return ampflow::cli::kBadInput;
}
