#include <fmt/ranges.h>

#include "core/input_error.h"
#include "replay/cli/shared_options.h"
#include "replay/cli/trace_output.h"
#include "traces/generator/built_in_profiles.h"
#include "traces/generator/generator.h"

namespace ampflow::cli {

namespace {

enum class Printed : std::uint8_t { kNothing, kProfile, kSystem };

class GenerateCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_only_input(list, options_, "PROFILE",
                   fmt::format("{}, or a TOML file", fmt::join(traces::kBuiltInProfileNames, ", ")));
    add_trace_output(list, options_, format_, false);
    add_generator_options(list, options_, seed_, "One key of the profile, such as trace.hours=48");
    list.add_choice({.name = "--print",
                     .meaning = "In place of a trace: the profile's TOML, or the system that it is meant for",
                     .excludes = "--out"},
                    printed_, {{"profile", Printed::kProfile}, {"system", Printed::kSystem}});
    add_encoding(list, options_);
  }

  Answer run() override {
    const std::string& name = options_.inputs[0];
    if (printed_ == Printed::kProfile) {
      if (options_.system.set.empty()) return {traces::profile_text(name, options_.encoding)};
      throw InputError({.where = "--set",
                        .what = "--print profile shows the profile as it is written",
                        .fix = "leave --set out, and edit the printed copy"});
    }
    std::vector<traces::Setting> settings = traces::profile_settings(name, options_.encoding);
    for (const std::string& assignment : options_.system.set)
      settings.push_back(traces::parse_assignment("--set", assignment));
    traces::Profile profile(name, settings);
    if (printed_ == Printed::kSystem) return {profile.system_toml()};
    if (options_.out.empty())
      throw InputError({.what = "the trace has nowhere to go", .fix = "add -o F.aft, or -o - for a pipe"});

    traces::Generator generator(std::move(profile), seed_);
    report::ProgressBar bar;
    TraceOutput(options_, format_).write(generator, bar);
    return {};
  }

 private:
  Options options_;
  TraceFormat format_ = TraceFormat::kByName;
  std::int64_t seed_ = 1;
  Printed printed_ = Printed::kNothing;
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
