#include <algorithm>
#include <nlohmann/json.hpp>

#include "replay/report/result_json.h"
#include "replay/report/verdict.h"

namespace ampflow::report {
namespace {

using analysis::Finding;
using analysis::Party;

Json list_json(const std::vector<Party>& parties) {
  Json list = Json::array();
  for (const Party& party : parties) {
    Json& json = list.emplace_back(Json{{"name", party.name}, {"share", party.share}, {"awts", party.awts}});
    if (!party.workload.empty()) json["workload"] = party.workload;
    if (!party.user.empty()) json["user"] = party.user;
  }
  return list;
}

Json parties_json(const analysis::Parties& parties) {
  return {{"workloads", list_json(parties.workloads)},
          {"users", list_json(parties.users)},
          {"applications", list_json(parties.applications)},
          {"requests", list_json(parties.requests)}};
}

Json evidence_json(const Finding& finding) {
  const analysis::Evidence& evidence = finding.evidence;
  Json json = {{"awts_in_use", finding.awts}};
  if (evidence.amp) json.update({{"amp", *evidence.amp}, {"amp_share", evidence.amp_share}});
  if (!evidence.table.empty()) json["table"] = evidence.table;
  if (evidence.resource)
    json.update({{"resource", kResourceNames[*evidence.resource]}, {"speed", evidence.speed}});
  if (const auto& fault = evidence.fault) {
    const auto* const part = std::to_array({"amp", "node", "bynet"})[static_cast<int>(fault->part)];
    json["fault"][part] = fault->part == Fault::Part::kBynet ? Json(true) : Json(fault->number);
  }
  if (!finding.culprits.requests.empty() && finding.culprits.requests.front().is_stream)
    json["stream"] = true;
  return json;
}

Json finding_json(const Finding& finding, analysis::FlowControl flow_control) {
  std::vector<int> causes;
  for (int cause = 0; cause < analysis::kCauses; ++cause) {
    if (finding.shares[cause] > 0) causes.push_back(cause);
  }
  std::ranges::stable_sort(causes, std::greater(), [&](int cause) { return finding.shares[cause]; });
  Json shares = Json::array();
  for (const int cause : causes)
    shares.push_back({{"cause", analysis::kCauseNames[cause]}, {"share", finding.shares[cause]}});
  Json types = Json::array();
  for (const WorkType type : finding.waiting_types) types.push_back(work_type_name(type));
  return {{"cause", finding.cause ? analysis::kCauseNames[*finding.cause] : "none"},
          {"causes", shares},
          {"work_types", types},
          {"flow_control", analysis::kFlowControlNames[static_cast<int>(flow_control)]},
          {"evidence", evidence_json(finding)},
          {"culprits", parties_json(finding.culprits)},
          {"holders", parties_json(finding.holders)}};
}

}  // namespace

Json diagnosis_json(const analysis::Replayed& replayed) {
  const analysis::Saturation& saturation = replayed.score.saturation;
  const Verdict verdict(replayed);
  Json json = {{"sentences", Json::array({verdict.when, verdict.who, verdict.advice})}};
  json.update(finding_json(replayed.diagnosis.overall, saturation.flow_control));
  Json& episodes = json["episodes"] = Json::array();
  for (std::size_t place = 0; place < saturation.episodes.size(); ++place) {
    const analysis::Episode& episode = saturation.episodes[place];
    Json& one = episodes.emplace_back(episode_json(episode, replayed.origin_day));
    one.update(finding_json(replayed.diagnosis.episodes[place], episode.flow_control));
    one["flow_control_s"] = to_seconds(episode.flow_control_ns);
  }
  return json;
}

}  // namespace ampflow::report
