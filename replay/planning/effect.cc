#include "replay/planning/effect.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace ampflow::planning {
namespace {

constexpr double kWorthwhileShare = 0.1;  // of the waiting
constexpr double kNoticeableChange = 0.02;
constexpr double kProtectedChange = -0.25;

bool given_up(const Json& result) { return result.at("verdict") == "overloaded"; }

Effect::Kind kind_of(const Effect& effect, const Json& before, const Json& after) {
  if (given_up(after)) return given_up(before) ? Effect::kNone : Effect::kLosesRequests;
  if (given_up(before)) return Effect::kRestores;
  if (effect.restored_requests != 0)
    return effect.restored_requests > 0 ? Effect::kRestores : Effect::kLosesRequests;
  if (effect.removed_share >= kWorthwhileShare) return Effect::kHelps;
  if (effect.removed_share <= -kWorthwhileShare) return Effect::kHarms;

  const auto is_protected = [](const Effect::Workload& workload) {
    return workload.change() <= kProtectedChange &&
           workload.after.waiting_s() <= workload.before.waiting_s() / 2;
  };
  if (std::ranges::any_of(effect.gainers, is_protected)) return Effect::kProtects;
  const double moved_s = std::min(effect.before.inside_s - effect.after.inside_s,
                                  effect.after.outside_s - effect.before.outside_s);
  return moved_s > kWorthwhileShare * effect.before.waiting_s() ? Effect::kMovesTheWait : Effect::kNone;
}

}  // namespace

TimeSpent::TimeSpent(const Json& scored)
    : turnaround_s(scored.at("turnaround_s")), p95_s(scored.at("response_s").at("p95")) {
  const Json& counted = scored.at("requests");
  const double requests = counted.is_object() ? counted.at("completed") : counted;
  const auto sum_s = [&](const char* wait) { return requests * scored.at("mean_wait_s").value(wait, 0.0); };
  awt_s = sum_s("awt") + sum_s("flow_control");
  lock_s = sum_s("lock");
  delay_s = sum_s("delay");
  inside_s = awt_s + lock_s + sum_s("outage");
  outside_s = delay_s + requests * scored.at("session_wait_s").at("mean").get<double>();
}

Effect::Effect(const Json& result_before, const Json& result_after, bool by_waiting)
    : restored_requests(lost_requests(result_before) - lost_requests(result_after)),
      before(result_before),
      after(result_after) {
  const double saved_s = before.turnaround_s - after.turnaround_s;
  const double removed_s =
      by_waiting && saved_s > 0 ? std::clamp(before.waiting_s() - after.waiting_s(), 0.0, saved_s) : saved_s;
  const double whole_s = by_waiting ? before.removable_s() : before.turnaround_s;
  removed_share = whole_s > 0 ? removed_s / whole_s : 0;

  for (const auto& [name, scored] : result_before.at("workloads").items()) {
    const Workload workload{name, TimeSpent(scored), TimeSpent(result_after.at("workloads").at(name))};
    if (workload.before.turnaround_s == 0) continue;
    if (workload.change() <= -kNoticeableChange) gainers.push_back(workload);
    if (workload.change() >= kNoticeableChange) payers.push_back(workload);
  }
  std::ranges::stable_sort(gainers, std::less(), &Workload::change);
  std::ranges::stable_sort(payers, std::greater(), &Workload::change);
  kind = kind_of(*this, result_before, result_after);
}

const char* Effect::name() const {
  constexpr auto kNames = std::to_array({"restores", "helps", "protects", "meets the goals", "moves the wait",
                                         "none", "harms", "loses requests"});
  return kNames[kind];
}

std::int64_t lost_requests(const Json& result) {
  const Json& requests = result.at("requests");
  return requests.at("failed").get<std::int64_t>() + requests.at("rejected").get<std::int64_t>();
}

}  // namespace ampflow::planning
