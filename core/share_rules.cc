#include "core/share_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/refusal.h"
#include "core/text.h"

namespace ampflow {
namespace {

// The name of the partition and group of workloads that have none, and their weights unless given.
constexpr const char* kDefault = "default";
constexpr double kDefaultPartitionWeight = 100;
// Teradata keeps some of each tier for those below it.
constexpr double kTierPercentMax = 95;

std::int64_t whole_weight(double fraction) {
  constexpr double kWhole = std::int64_t{1} << 40;
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(fraction * kWhole));
}

bool is_grouped(const WorkloadSettings& workload) {
  return workload.priority != Priority::kTactical && !workload.group.empty();
}

void check_workload(const Settings& settings, const std::string& name, const WorkloadSettings& workload) {
  const std::string key = "workload." + name;
  if (workload.priority == Priority::kSlg && workload.share == 0) {
    refuse(settings, {key + ".priority"},
           {.what = printable(key) + " is in an SLG tier, and has no share",
            .fix = fmt::format("give {}.share a value from 0.1 to {}", printable(key), kTierPercentMax)});
  }
  if (is_grouped(workload) && workload.group != kDefault && !settings.groups.contains(workload.group)) {
    refuse(settings, {key + ".group"},
           {.what = printable(key) + ".group names no allocation group",
            .found = excerpt(workload.group),
            .fix = fmt::format("give group.{0}.partition and group.{0}.weight", printable(workload.group))});
  }
}

}  // namespace

Shares ShareRules::shares(const std::vector<bool>& active) const {
  Shares shares{.classes = std::vector<Shares::Place>(classes.size())};
  if (!has_groups()) {
    for (std::size_t index = 0; index < classes.size(); ++index)
      shares.classes[index] = {classes[index].level, whole_weight(classes[index].weight / 100)};
    for (int tier = 0; tier < kSlgTiers; ++tier)
      shares.weight_below[tier] = whole_weight(1 - tier_percent[tier] / 100);
    return shares;
  }
  // Groups compete as one tier. Idle partitions need not be left out of a sum, as only ratios matter.
  std::vector<double> active_weight(partition_weights.size());
  for (std::size_t index = kTimeshareClass; index < classes.size(); ++index)
    active_weight[classes[index].level] += active[index] ? classes[index].weight : 0;
  const double heaviest = std::ranges::max(partition_weights);
  for (std::size_t index = kTimeshareClass; index < classes.size(); ++index) {
    const auto [partition, weight] = classes[index];
    shares.classes[index].weight = whole_weight(
        active[index] ? partition_weights[partition] / heaviest * weight / active_weight[partition] : 0);
  }
  shares.weight_below.fill(shares.classes[kTimeshareClass].weight);
  return shares;
}

ShareClasses::ShareClasses(std::span<const Settings> by_regime) : names_{"", ""}, usual_(2) {
  std::string slg_workload;
  for (const Settings& settings : by_regime) {
    for (const auto& [name, workload] : settings.workloads) {
      check_workload(settings, name, workload);
      has_groups_ |= is_grouped(workload);
      if (is_grouped(workload) && workload.group != kDefault) add(workload.group, {});
      if (workload.priority == Priority::kSlg) add(slg_workload = name, {workload.tier - 1, workload.share});
      if (!has_groups_ || slg_workload.empty()) continue;
      refuse(
          settings, {"workload." + slg_workload + ".share", "workload." + name + ".group"},
          {.what = fmt::format("workload.{}.share is for SLG tiers, and a workload has an allocation group",
                               printable(slg_workload)),
           .fix = "use one of the two schedulers: shares and tiers, or groups and partitions"});
    }
  }
  if (has_groups_) names_[kTimeshareClass] = kDefault;
}

void ShareClasses::add(const std::string& name, ShareRules::Class usual) {
  constexpr std::size_t kClassesMax = 250;
  if (std::ranges::count(names_, name) > 0) return;
  if (names_.size() == kClassesMax + 2) {
    throw InputError({.what = fmt::format("more than {} SLG workloads or allocation groups", kClassesMax),
                      .fix = "join some of them"});
  }
  names_.push_back(name);
  usual_.push_back(usual);
}

ShareClass ShareClasses::class_of(const std::string& workload, const WorkloadSettings& settings) const {
  if (settings.priority == Priority::kTactical) return kTacticalClass;
  if (settings.priority != Priority::kSlg && !is_grouped(settings)) return kTimeshareClass;
  return static_cast<ShareClass>(std::ranges::find(names_, has_groups_ ? settings.group : workload) -
                                 names_.begin());
}

ShareRules ShareClasses::rules(const Settings& settings) const {
  ShareRules rules{.classes = usual_, .partition_weights = {}};
  if (has_groups_) {
    weigh_groups(settings, rules);
  } else {
    weigh_tiers(settings, rules);
  }
  return rules;
}

void ShareClasses::weigh_groups(const Settings& settings, ShareRules& rules) const {
  std::map<std::string, double> partitions = settings.partition_weights;
  partitions.try_emplace(kDefault, kDefaultPartitionWeight);
  for (const auto& [name, weight] : partitions) rules.partition_weights.push_back(weight);
  for (std::size_t index = kTimeshareClass; index < names_.size(); ++index) {
    const auto given = settings.groups.find(names_[index]);
    const GroupSettings group = given == settings.groups.end() ? GroupSettings{} : given->second;
    const auto partition = partitions.find(group.partition.empty() ? kDefault : group.partition);
    if (partition == partitions.end()) {
      refuse(settings, {"group." + names_[index] + ".partition"},
             {.what = fmt::format("group.{}.partition names no partition", printable(names_[index])),
              .found = excerpt(group.partition),
              .fix = fmt::format("give partition.{}.weight", printable(group.partition))});
    }
    rules.classes[index] = {static_cast<int>(std::distance(partitions.begin(), partition)), group.weight};
  }
}

void ShareClasses::weigh_tiers(const Settings& settings, ShareRules& rules) const {
  constexpr double kRounding = 1e-9;
  for (const auto& [name, workload] : settings.workloads) {
    if (workload.priority != Priority::kSlg) continue;
    rules.classes[class_of(name, workload)] = {workload.tier - 1, workload.share};
    rules.tier_percent[workload.tier - 1] += workload.share;
    if (rules.tier_percent[workload.tier - 1] <= kTierPercentMax + kRounding) continue;
    refuse(settings, {"workload." + name + ".share"},
           {.what = fmt::format("with workload.{}.share, the shares of SLG tier {} add up to {}",
                                printable(name), workload.tier, rules.tier_percent[workload.tier - 1]),
            .fix = fmt::format("keep their sum to {}, so that some is left for the tiers below",
                               kTierPercentMax)});
  }
}

}  // namespace ampflow
