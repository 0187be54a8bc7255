#include "replay/planning/stored_summary.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/planning/json.h"
#include "traces/text/decoder.h"

namespace ampflow::planning {
namespace {

constexpr int kFormatVersionMax = 1;
constexpr const char* kFix =
    "give a summary.json from ampflow replay --out, or what ampflow replay --json printed";

// A large file of another kind is refused before it is read.
std::string text_of(traces::ByteStream& stream) {
  if (!trimmed(stream.peek()).starts_with('{'))
    throw InputError({.where = stream.name(), .what = "this is not a JSON summary", .fix = kFix});
  std::string text;
  for (std::string_view chunk = stream.next(); !chunk.empty(); chunk = stream.next()) text += chunk;
  return text;
}

// Without the library's own code for it.
std::string reason(const Json::exception& error) {
  const std::string_view text = error.what();
  return printable(text.substr(text.find("] ") + 2, 200));
}

StoredSummary::Workload workload_of(const std::string& name, const Json& json, double requests) {
  StoredSummary::Workload workload{name, requests, json.at("response_s").at("p95"), {}};
  if (json.contains("cpu_s") && requests > 0)
    workload.cpu_per_request_s = json.at("cpu_s").get<double>() / requests;
  return workload;
}

void read_result(const Json& result, StoredSummary& summary) {
  const Json& requests = result.at("requests");
  summary.given_up = result.at("verdict") == "overloaded";
  summary.failed = requests.at("failed");
  summary.rejected = requests.at("rejected");
  summary.saturated_s = result.at("awt").at("saturated_s");
  summary.slip_max_s = result.at("session_wait_s").at("max");
  summary.all = workload_of("(all)", result, requests.at("completed"));
  for (const auto& [name, workload] : result.at("workloads").items()) {
    const double completed = workload.at("requests");
    if (completed > 0) summary.workloads[lower_case(name)] = workload_of(name, workload, completed);
  }
}

void read_summary(const Json& json, StoredSummary& summary) {
  if (const int version = json.at("format_version"); version > kFormatVersionMax) {
    throw InputError(
        {.where = summary.file,
         .what = fmt::format("this summary has format version {}, from a later ampflow", version),
         .fix = "compare it with that release"});
  }
  read_result(json.at("result"), summary);
  if (const double requests = json.at("input").at("requests"); !summary.all.cpu_per_request_s && requests > 0)
    summary.all.cpu_per_request_s = json.at("input").at("cpu_s").get<double>() / requests;
  summary.records_assumptions = json.contains("assumptions");
  summary.assumptions = {{"from", "null"}, {"to", "null"}};  // the first release scored all of its input
  if (!summary.records_assumptions) return;
  for (const auto& [name, value] : json.at("assumptions").items())
    summary.assumptions[name] = value.is_primitive() ? value.dump() : "";
}

}  // namespace

StoredSummary::StoredSummary(const std::string& path) {
  const std::unique_ptr<traces::ByteStream> stream = traces::decoded(traces::open_bytes(path), "");
  file = stream->name();
  try {
    read_summary(Json::parse(text_of(*stream)), *this);
  } catch (const Json::exception& error) {
    throw InputError(
        {.where = file, .what = "this is not a replay's summary: " + reason(error), .fix = kFix});
  }
}

}  // namespace ampflow::planning
