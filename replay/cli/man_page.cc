#include <fmt/ranges.h>

#include "replay/cli/usage.h"

namespace ampflow::cli {
namespace {

constexpr const char* kPage = R"(.TH AMPFLOW 1 "" "ampflow {version}" "User Commands"
.nh
.ad l
.SH NAME
ampflow \- replay a Teradata log against a model of its AMPs
.SH SYNOPSIS
.B ampflow
.I COMMAND
[\fIOPTIONS\fR]
.SH DESCRIPTION
{purpose}.
.SH OPTIONS
.TP
\fB\-h, \-\-help\fR
Print the help of the program, or of a command
{options}.SH COMMANDS
{commands}.SH EXIT STATUS
{exit_statuses}
.SH ENVIRONMENT
.TP
.B TMPDIR
Where to keep what does not fit in memory
.SH EXAMPLES
{examples}.SH SEE ALSO
The manual and the example files, in \fIshare/doc/ampflow\fR beside the program's \fIbin\fR folder.
)";

// As roff prints it literally.
std::string escaped(std::string_view text) {
  std::string roff = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        roff += "\\e";
        break;
      case '-':
        roff += "\\-";
        break;
      case '`':
        roff += "\\(ga";
        break;
      case '\'':
        roff += "\\(aq";
        break;
      default:
        roff += letter;
    }
  }
  return roff;
}

std::string synopsis(const OptionUsage& option) {
  const std::string names = escaped(fmt::to_string(fmt::join(option.names(), ", ")));
  const std::string value = option.value().empty() ? "" : " \\fI" + escaped(option.value());
  return (option.is_positional() ? "\\fI" : "\\fB") + names + value + "\\fR";
}

std::string option_list(const Usage& usage) {
  std::string roff;
  for (const bool positional : {true, false}) {
    for (const OptionUsage& option : usage.options) {
      if (option.is_positional() == positional)
        roff += fmt::format(".TP\n{}\n{}\n", synopsis(option), escaped(option.meaning()));
    }
  }
  return roff;
}

// Each is a paragraph, so that a long one is folded.
std::string example_list(const Usage& usage) {
  std::string roff = ".PD 0\n";
  for (const std::string& line : usage.example_lines()) roff += ".IP $ 2\n" + escaped(line) + "\n";
  return roff + ".PD\n";
}

std::string section(const Usage& command) {
  std::string arguments;
  for (const OptionUsage& option : command.options) {
    if (option.flag.required) arguments += " " + synopsis(option);
  }
  return fmt::format(".SS {0}\n\\fBampflow {0}\\fR{1} [\\fIOPTIONS\\fR]\n.PP\n{2}.\n{3}.PP\nExamples:\n{4}",
                     escaped(command.name), arguments, escaped(command.purpose), option_list(command),
                     example_list(command));
}

}  // namespace

std::string man_page(const Manual& manual) {
  using namespace fmt::literals;
  std::string commands;
  for (const Usage& command : manual.commands) commands += section(command);
  return fmt::format(kPage, "version"_a = AMPFLOW_VERSION, "purpose"_a = escaped(manual.program.purpose),
                     "options"_a = option_list(manual.program), "commands"_a = commands,
                     "exit_statuses"_a = kExitStatuses, "examples"_a = example_list(manual.program));
}

}  // namespace ampflow::cli
