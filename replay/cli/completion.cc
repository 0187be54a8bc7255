#include <fmt/ranges.h>

#include "replay/cli/usage.h"
#include "traces/settings/system_file.h"

namespace ampflow::cli {
namespace {

// Where it offers nothing, the shell offers the names of files.
constexpr const char* kScript = R"bash(# shellcheck shell=bash disable=SC2207
_ampflow() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} command='' choices=''
  local settings='{settings}'
  ((COMP_CWORD > 1)) && command=${{COMP_WORDS[1]}}
  if [[ $word == -* ]]; then
    case $command in
{options}    esac
  else
    case "$command ${{COMP_WORDS[COMP_CWORD - 1]}}" in
      ' '*) choices='{commands}' ;;
{values}    esac
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
  [[ ${{COMPREPLY[0]-}} != *= ]] || compopt -o nospace 2>/dev/null || true
}}
complete -o default -F _ampflow ampflow
)bash";

std::string choices_case(const std::string& pattern, const std::vector<std::string>& choices) {
  return fmt::format("      '{}') choices='{}' ;;\n", pattern, fmt::join(choices, " "));
}

std::string value_cases(const Usage& command) {
  std::string cases;
  for (const OptionUsage& option : command.options) {
    const std::string pattern = command.name + " " + option.names().back();
    if (option.flag.takes_setting) cases += fmt::format("      '{}') choices=$settings ;;\n", pattern);
    if (!option.words.empty()) cases += choices_case(pattern, option.words);
  }
  return cases;
}

}  // namespace

std::string bash_completion(const Manual& manual) {
  using namespace fmt::literals;
  std::string options = choices_case("", manual.program.option_names());
  std::string values;
  for (const Usage& command : manual.commands) {
    options += choices_case(command.name, command.option_names());
    values += value_cases(command);
  }
  return fmt::format(kScript, "settings"_a = fmt::format("{}=", fmt::join(traces::system_keys(), "= ")),
                     "commands"_a = fmt::to_string(fmt::join(manual.command_names(), " ")),
                     "options"_a = options, "values"_a = values);
}

}  // namespace ampflow::cli
