#include "traces/settings/moment_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.h"
#include "core/text.h"
#include "traces/text/numbers.h"
#include "traces/text/timestamps.h"

namespace ampflow::traces {
namespace {

// People leave out the seconds, which a log's timestamps must have.
std::optional<Nanos> local_time_ns(std::string text) {
  const auto colons = std::ranges::count(text, ':');
  if (colons == 0) text += " 00:00:00";
  if (colons == 1) text.insert(std::min(text.find(':') + 3, text.size()), ":00");
  const std::optional<Timestamp> stamp = parse_timestamp(text, DateOrder::kUnknown);
  return stamp ? std::optional(stamp->local_ns) : std::nullopt;
}

}  // namespace

std::optional<Nanos> parse_time_of_day(std::string_view text) {
  text = trimmed(text);
  if (text == "24:00" || text == "24:00:00") return kDay;
  if (text.find(':') > 2) return std::nullopt;
  return local_time_ns(fmt::format("1970-01-01 {}", text));
}

std::optional<Moment> parse_moment(std::string_view text) {
  text = trimmed(text);
  if (const std::optional<Nanos> ns = parse_time_of_day(text)) return Moment{*ns};
  if (const std::optional<Nanos> ns = local_time_ns(std::string(text))) return Moment{*ns % kDay, *ns / kDay};
  const std::optional<double> seconds = parse_number(text, DecimalMark::kPoint);
  if (!seconds || !(*seconds >= 0) || *seconds > to_seconds(limits::kArrivalNs)) return std::nullopt;
  return Moment{round_nanos(*seconds * kSecond)};
}

}  // namespace ampflow::traces
