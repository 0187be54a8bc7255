#include "traces/log/logged_hardware.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/input_error.h"
#include "core/limits.h"

namespace ampflow::traces {
namespace {

constexpr std::string_view kHardwareSql =
    "\n         This finds them:\n"
    "           SELECT COUNT(DISTINCT NodeID) AS nodes, MAX(NCPUs) AS cores_per_node\n"
    "           FROM DBC.ResUsageSPMA WHERE TheDate = CURRENT_DATE - 1 AND VprocType1 = 'AMP' AND Vproc1 > "
    "0;";

bool is_stated(const Settings& settings, const std::string& key) { return settings.stated_at.contains(key); }

}  // namespace

void LoggedHardware::observe(const LogEntry& entry) {
  const LoggedRequest& request = entry.request;
  for (const LoggedWork& work : entry.works()) {
    if (work.amps != kEveryAmp)
      evidence_.active_amps_max = std::max<int>(evidence_.active_amps_max, work.amps);
    if (work.busiest_amp != kUnknownAmp)
      evidence_.amps_min = std::max(evidence_.amps_min, work.busiest_amp + 1);
    evidence_.has_all_amp_work |= work.amps == kEveryAmp;
  }
  evidence_.amps_min = std::max(evidence_.amps_min, evidence_.active_amps_max);
  constexpr double kNextToNoCpu = 0.005;
  amp_time_s_ += to_seconds(request.work.length_ns()) * std::min<int>(request.work.amps, evidence_.amps_min);
  cpu_s_ += to_seconds(request.work.cpu_ns);
  evidence_.mostly_waits = cpu_s_ < kNextToNoCpu * amp_time_s_;

  note_cores(request.work.cpu_ns, request.response_ns());
  for (Window& window : windows_) {
    const Nanos index = request.start_ns / window.width_ns;
    if (index != window.index) window = {window.width_ns, index};
    if (request.work.to_ns / window.width_ns == index)
      note_cores(window.cpu_ns += request.work.cpu_ns, window.width_ns);
  }
  if (request.start_ns > busy_to_ns_) {
    busy_from_ns_ = request.start_ns;
    busy_cpu_ns_ = 0;
  }
  busy_to_ns_ = std::max(busy_to_ns_, request.work.to_ns);
  note_cores(busy_cpu_ns_ += request.work.cpu_ns, busy_to_ns_ - busy_from_ns_);
}

void LoggedHardware::note_cores(WideNanos cpu_ns, Nanos within_ns) {
  // A second's grace, since some exports keep whole seconds only.
  evidence_.cores_min = std::max(evidence_.cores_min, to_seconds(cpu_ns) / to_seconds(within_ns + kSecond));
}

int HardwareEvidence::settle(Settings& described, bool what_if, std::vector<std::string>& notes) const {
  constexpr double kAccountingSlack = 1.05;
  const bool cores_stated = is_stated(described, "system.cores_per_node");
  if (what_if && !(cores_stated && is_stated(described, "system.nodes"))) {
    throw InputError(
        {.what = "a what-if needs the logged system's nodes and CPUs, and a query log does not hold them",
         .fix = fmt::format("add --logged system.nodes=N --logged system.cores_per_node=N, or give an export "
                            "of ResUsageSPMA with the log{}",
                            kHardwareSql)});
  }
  const int all_amps = settle_amps(described, notes);
  if (what_if && mostly_waits) {
    notes.emplace_back(
        "The requests use next to no CPU, and their waiting is taken to shrink with more AMPs, as disk time "
        "does. If they wait for something else, do not rely on a what-if on the number of nodes or AMPs.");
  }
  auto& system = described.system;
  if (!cores_stated) {
    system.cores_per_node = limits::kCoresPerNode;
    notes.emplace_back(
        "CPU is taken as never short: the logged times already hold any wait for it. "
        "--logged system.cores_per_node=N gives the real number.");
  } else if (cores_min > kAccountingSlack * static_cast<double>(described.cores())) {
    throw InputError(
        {.where = described.stated_at["system.cores_per_node"],
         .what = fmt::format(
             "the log used at least {:.1f} CPUs at once, and system.nodes x system.cores_per_node is {}",
             cores_min, described.cores()),
         .fix = fmt::format("state the logged system's nodes and logical CPUs{}", kHardwareSql)});
  }
  return all_amps;
}

int HardwareEvidence::settle_amps(Settings& described, std::vector<std::string>& notes) const {
  auto& system = described.system;
  const bool nodes_stated = is_stated(described, "system.nodes");
  const bool size_stated = is_stated(described, "system.amps_per_node");
  if (nodes_stated && size_stated ? described.amps() < amps_min : nodes_stated && system.nodes > amps_min) {
    throw InputError(
        {.where = described.stated_at["system.nodes"],
         .what = fmt::format("the log shows {} AMPs, which the stated nodes do not fit", amps_min),
         .fix =
             "state the logged system.nodes and system.amps_per_node; SELECT HASHAMP() + 1 counts the AMPs"});
  }
  if (nodes_stated && size_stated) {
    if (described.amps() > active_amps_max && !has_all_amp_work) {
      notes.push_back(
          fmt::format("No logged request used more than {} of the {} AMPs, so none speeds up with more AMPs.",
                      active_amps_max, described.amps()));
    }
    return static_cast<int>(described.amps());
  }
  if (!described.node_groups.empty()) {
    throw InputError({.what = "with node groups, the logged system's AMPs cannot be divided by guesswork",
                      .fix = "state system.nodes and system.amps_per_node too"});
  }
  if (nodes_stated) {
    system.amps_per_node = (amps_min + system.nodes - 1) / system.nodes;
  } else {
    if (!size_stated && amps_min % system.amps_per_node != 0) system.amps_per_node = amps_min;
    system.nodes = (amps_min + system.amps_per_node - 1) / system.amps_per_node;
  }
  notes.push_back(fmt::format("The log shows {} AMPs, taken as {} x {} (nodes x AMPs per node).", amps_min,
                              system.nodes, system.amps_per_node));
  return amps_min;
}

}  // namespace ampflow::traces
