#include "replay/cli/window_options.h"

#include <fmt/format.h>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/settings/moment_text.h"

namespace ampflow::cli {
namespace {

Moment moment_of(const std::string& flag, const std::string& text) {
  if (const std::optional<Moment> moment = traces::parse_moment(text)) return *moment;
  throw InputError(
      {.where = flag,
       .what = "cannot read this time",
       .found = excerpt(text),
       .fix = "write it as \"2026-03-14 08:30\", as 08:30 on the input's first day, or in seconds"});
}

}  // namespace

void add_window_options(OptionList& list, WindowOptions& options) {
  const auto add = [&](const Flag& flag, std::string& kept) {
    list.add(flag, {}, [&kept, name = flag.name](const std::string& text) {
      moment_of(name, text);  // a slip is reported before a long input is read
      kept = text;
    });
  };
  add({"--from", "TIME",
       "Score only what arrives from then on, such as \"2026-03-14 08:00\"; earlier work still runs"},
      options.from);
  add({"--to", "TIME", "And only what arrives before then"}, options.to);
}

analysis::Window window_of(const WindowOptions& options, const traces::TraceFacts& facts) {
  analysis::Window window;
  if (!options.from.empty())
    window.from_ns = std::max<Nanos>(0, moment_of("--from", options.from).at_ns(facts.origin_day));
  if (!options.to.empty()) window.to_ns = moment_of("--to", options.to).at_ns(facts.origin_day);
  if (window.to_ns > window.from_ns) return window;
  throw InputError({.where = "--to",
                    .what = fmt::format("this is not after {}, so nothing would be scored",
                                        WallClock(facts.origin_day, window.from_ns).to_second()),
                    .found = excerpt(options.to),
                    .fix = "give a later time; one with no date is on the input's first day"});
}

}  // namespace ampflow::cli
