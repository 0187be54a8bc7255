#include "replay/planning/stored_summary.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::planning {
namespace {

constexpr int kFormatVersionMax = 1;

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
  if (const double version = json.at("format_version"); version > kFormatVersionMax) {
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

StoredSummary::StoredSummary(const StoredJson& stored) : file(stored.file) {
  try {
    read_summary(*stored.json, *this);
  } catch (const Json::exception& error) {
    stored.refuse_as_summary(error);
  }
}

}  // namespace ampflow::planning
