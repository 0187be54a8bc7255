#include "replay/study/options.h"

#include <fmt/format.h>

#include <filesystem>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/settings/moment_text.h"

namespace ampflow::study {

std::vector<std::string> Options::files_read() const {
  std::vector<std::string> files = inputs;
  files.insert(files.end(), {system.system_file, system.change_file});
  return files;
}

std::unique_ptr<traces::Trace> Options::read_inputs(const traces::ReadProgress& progress) const {
  return traces::read_trace(inputs, {encoding, spelling, progress});
}

analysis::Window Options::window(const traces::TraceFacts& facts) const {
  analysis::Window scored;
  if (!from.empty()) scored.from_ns = std::max<Nanos>(0, moment_of("--from", from).at_ns(facts.origin_day));
  if (!to.empty()) scored.to_ns = moment_of("--to", to).at_ns(facts.origin_day);
  if (scored.to_ns > scored.from_ns) return scored;
  throw InputError({.where = "--to",
                    .what = fmt::format("this is not after {}, so nothing would be scored",
                                        WallClock(facts.origin_day, scored.from_ns).to_second()),
                    .found = excerpt(to),
                    .fix = "give a later time; one with no date is on the input's first day"});
}

bool is_repeatable(const std::string& path) {
  std::error_code missing;
  return path != "-" && !std::filesystem::is_other(path, missing);
}

Moment moment_of(const std::string& flag, const std::string& text) {
  if (const std::optional<Moment> moment = traces::parse_moment(text)) return *moment;
  throw InputError(
      {.where = flag,
       .what = "cannot read this time",
       .found = excerpt(text),
       .fix = "write it as \"2026-03-14 08:30\", as 08:30 on the input's first day, or in seconds"});
}

}  // namespace ampflow::study
