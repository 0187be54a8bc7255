#include "replay/planning/stored_json.h"

#include <nlohmann/json.hpp>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/text/decoder.h"

namespace ampflow::planning {
namespace {

constexpr const char* kFix =
    "give a summary.json from ampflow replay --out, or what ampflow replay --json or bench --json printed";

// A large file of another kind is refused before it is read.
std::string text_of(traces::ByteStream& stream) {
  if (!trimmed(stream.peek()).starts_with('{'))
    throw InputError({.where = stream.name(), .what = "this is not a JSON summary", .fix = kFix});
  std::string text;
  for (std::string_view chunk = stream.next(); !chunk.empty(); chunk = stream.next()) text += chunk;
  return text;
}

}  // namespace

StoredJson::StoredJson(const std::string& path) {
  const std::unique_ptr<traces::ByteStream> stream = traces::decoded(traces::open_bytes(path), "");
  file = stream->name();
  try {
    json = std::make_shared<const Json>(Json::parse(text_of(*stream)));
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
