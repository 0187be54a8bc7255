#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/settings.h"

// How a node is divided among SLG workloads or allocation groups, before their requests divide it further.
namespace ampflow {

// Tactical work, timeshare work, or from there on one SLG workload or allocation group.
using ShareClass = std::uint8_t;
inline constexpr ShareClass kTacticalClass = 0;
inline constexpr ShareClass kTimeshareClass = 1;  // also the default allocation group

inline constexpr int kSlgTiers = 5;
// An allocation group stops counting after this long without work.
inline constexpr Nanos kGroupIdleNs = 61 * kSecond;

// What reaches a tier is divided between its classes and all that lies below it. Timeshare lies below the
// last.
struct Shares {
  struct Place {
    int tier = 0;
    std::int64_t weight = 0;
  };
  std::vector<Place> classes;
  std::array<std::int64_t, kSlgTiers> weight_below{};
};

// The weights as the user gave them.
struct ShareRules {
  struct Class {
    int level = 0;  // its SLG tier or its partition, from 0
    double weight = 0;
  };

  [[nodiscard]] bool has_groups() const { return !partition_weights.empty(); }
  // `active` is by class, and matters only for allocation groups.
  [[nodiscard]] Shares shares(const std::vector<bool>& active) const;

  std::vector<Class> classes;
  std::vector<double> partition_weights;
  std::array<double, kSlgTiers> tier_percent{};  // given out in each tier
};

// Numbers the classes, alike in every regime, since a step keeps its class when a window opens.
class ShareClasses {
 public:
  // Throws InputError, as do the others.
  explicit ShareClasses(std::span<const Settings> by_regime);

  [[nodiscard]] ShareClass class_of(const std::string& workload, const WorkloadSettings& settings) const;
  [[nodiscard]] ShareRules rules(const Settings& settings) const;

 private:
  void add(const std::string& name, ShareRules::Class usual);
  void weigh_groups(const Settings& settings, ShareRules& rules) const;
  void weigh_tiers(const Settings& settings, ShareRules& rules) const;

  bool has_groups_ = false;
  // By class. The usual weight serves in regimes that give none.
  std::vector<std::string> names_;
  std::vector<ShareRules::Class> usual_;
};

}  // namespace ampflow
