#include "replay/planning/stored_json.h"

#include <nlohmann/json.hpp>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/text/decoder.h"

namespace ampflow::planning {
namespace {

constexpr const char* kFix =
    "give a summary.json from ampflow replay --out, or what ampflow replay --json or bench --json printed";

[[noreturn]] void refuse(const std::string& file, const std::string& reason) {
  throw InputError({.where = file, .what = "this is not a JSON summary" + reason, .fix = kFix});
}

// A large file of another kind is refused before it is read.
std::string text_of(traces::ByteStream& stream) {
  constexpr std::size_t kBytesMax = std::size_t{64} << 20;
  if (!trimmed(stream.peek()).starts_with('{')) refuse(stream.name(), "");
  std::string text;
  for (std::string_view chunk = stream.next(); !chunk.empty(); chunk = stream.next()) {
    text += chunk;
    if (text.size() > kBytesMax) refuse(stream.name(), ": it has over 64 MiB");
  }
  return text;
}

}  // namespace

StoredJson::StoredJson(const std::string& path) {
  const std::unique_ptr<traces::ByteStream> stream = traces::decoded(traces::open_bytes(path), "");
  file = stream->name();
  const auto check_depth = [&](int depth, Json::parse_event_t /*event*/, const Json& /*parsed*/) {
    constexpr int kDepthMax = 64;
    if (depth > kDepthMax) refuse(file, ": it is nested too deeply");
    return true;
  };
  try {
    json = std::make_shared<const Json>(Json::parse(text_of(*stream), check_depth));
  } catch (const Json::exception& error) {
    refuse_as_summary(error);
  }
}

void StoredJson::refuse_as_summary(const std::exception& error) const {
  throw InputError(
      {.where = file, .what = "this is not a replay's summary: " + reason_of(error), .fix = kFix});
}

std::string reason_of(const std::exception& error) {
  const std::string_view text = error.what();
  return printable(text.substr(text.find("] ") + 2, 200));
}

}  // namespace ampflow::planning
