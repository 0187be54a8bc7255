#include <fmt/ranges.h>

#include "core/input_error.h"
#include "replay/cli/command.h"
#include "replay/cli/trace_output.h"
#include "traces/generator/built_in_profiles.h"
#include "traces/generator/generator.h"

namespace ampflow::cli {

namespace {

std::string run_generate(const Options& options) {
  const std::string& name = options.inputs[0];
  if (options.generator.printed == Printed::kProfile) {
    if (options.system.set.empty()) return traces::profile_text(name, options.encoding);
    throw InputError({.where = "--set",
                      .what = "--print profile shows the profile as it is written",
                      .fix = "leave --set out, and edit the printed copy"});
  }
  std::vector<traces::Setting> settings = traces::profile_settings(name, options.encoding);
  for (const std::string& assignment : options.system.set)
    settings.push_back(traces::parse_assignment("--set", assignment));
  traces::Profile profile(name, settings);
  if (options.generator.printed == Printed::kSystem) return profile.system_toml();
  if (options.out.empty())
    throw InputError({.what = "the trace has nowhere to go", .fix = "add -o F.aft, or -o - for a pipe"});

  traces::Generator generator(std::move(profile), options.generator.seed);
  report::ProgressBar bar;
  TraceOutput(options).write(generator, bar);
  return "";
}

class GenerateCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_only_input(list, options_, "PROFILE",
                   fmt::format("{}, or a TOML file", fmt::join(traces::kBuiltInProfileNames, ", ")));
    add_trace_output(list, options_, false);
    add_generator_options(list, options_, "One key of the profile, such as trace.hours=48");
    list.add_choice({.name = "--print",
                     .meaning = "In place of a trace: the profile's TOML, or the system that it is meant for",
                     .excludes = "--out"},
                    options_.generator.printed,
                    {{"profile", Printed::kProfile}, {"system", Printed::kSystem}});
    add_encoding(list, options_);
  }
  Answer run() override { return {run_generate(options_)}; }

 private:
  Options options_;
};

const Registered kCommand({.place = 100,
                           .name = "generate",
                           .purpose = "Make up a trace from a profile",
                           .examples = "  ampflow generate mixed -o day.aft\n"
                                       "  ampflow generate mixed --print system > day.toml\n"
                                       "  ampflow replay day.aft --system day.toml",
                           .make = make_command<GenerateCommand>});

}  // namespace
}  // namespace ampflow::cli
