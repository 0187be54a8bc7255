#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "replay/study/answer.h"

namespace ampflow::cli {

// One option, as --help, the man page and the shell's completion show it. A name with no dashes is a
// positional argument.
struct Flag {
  std::string name;
  std::string value{};  // what stands for its value, such as DIR
  std::string meaning{};
  std::string group = "Options";
  bool required = false;
  std::string excludes{};      // an option that was added before it
  bool takes_setting = false;  // its value begins with a key of the system file
};

// What a command says of its options. CLI11 is slow to compile, so only main.cc sees it.
class OptionList {
 public:
  virtual ~OptionList() = default;
  virtual void add(const Flag& flag, bool& given) = 0;
  virtual void add(const Flag& flag, std::string& text) = 0;
  virtual void add(const Flag& flag, std::vector<std::string>& texts) = 0;
  virtual void add(const Flag& flag, int& number, int min, int max) = 0;
  virtual void add(const Flag& flag, std::int64_t& number) = 0;
  virtual void add(const Flag& flag, double& number, double min, double max) = 0;
  // `words` is empty if any text will do.
  virtual void add(const Flag& flag, const std::vector<std::string>& words,
                   std::function<void(const std::string&)> take) = 0;

  template <class Choice>
  void add_choice(const Flag& flag, Choice& choice, const std::map<std::string, Choice>& choices) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& entry : choices) words.push_back(entry.first);
    add(flag, words, [&choice, choices](const std::string& word) { choice = choices.at(word); });
  }
};

using study::Answer;

class Command {
 public:
  virtual ~Command() = default;
  virtual void describe(OptionList& list) = 0;
  virtual Answer run() = 0;
};

struct CommandEntry {
  int place;  // in --help
  const char* name;
  const char* purpose;
  const char* examples;  // each line indented by two blanks
  std::unique_ptr<Command> (*make)();
};

template <class Kind>
std::unique_ptr<Command> make_command() {
  return std::make_unique<Kind>();
}

// A command's file defines one of these, and the program then has that command.
struct Registered {
  explicit Registered(const CommandEntry& entry) noexcept;
};

}  // namespace ampflow::cli
