#include "core/input_error.h"
#include "replay/cli/trace_output.h"
#include "traces/generator/generator.h"

namespace ampflow::cli {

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

}  // namespace ampflow::cli
