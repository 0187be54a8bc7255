#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/request.h"
#include "traces/settings/system_file.h"

namespace ampflow::traces {

// Requests that are alike: a [class.NAME] section, under its own names and units. docs/generate.md explains
// them.
struct RequestClass {
  // Its step of that kind, short of what differs from request to request.
  [[nodiscard]] Step step_of(StepKind kind) const;

  std::string name;
  std::string where;  // it was first named
  std::string workload{};

  double per_hour = 0;
  std::vector<double> day_shape{};  // empty follows the trace's
  double from_hour = 0;
  double until_hour = 24;
  bool evenly_spaced = false;

  std::vector<StepKind> steps{};
  std::vector<double> shares{};  // empty for equal ones
  double median_s = 1;
  double p99_s = 0;  // 0 if all take the same
  double max_s = 3'600;
  double parse_s = 0;
  double cpu = 0;
  double io_mb_per_s = 0;
  double bynet_mb_per_s = 0;
  double skew = 0;
  int amps = 0;
  std::int64_t rows = 0;

  std::string table{};
  int tables = 1;
  int target_tables = 1;
  LockMode lock = LockMode::kAccess;

  // `sessions` and `keys` serve classes of any kind. No sessions at all is the default.
  StreamJob job{.name = "", .sessions = 0};
};

// What to generate, and the system that it is meant for.
struct Profile {
  // Later settings override earlier ones. Throws InputError.
  Profile(std::string profile_name, std::span<const Setting> settings);

  // As a file for `replay --system`.
  [[nodiscard]] std::string system_toml() const;

  std::string name;
  double hours = 24;
  std::uint64_t requests = 0;  // above 0, it ends the trace in place of `hours`
  double scale = 1;
  std::vector<double> day_shape = {1};
  std::vector<RequestClass> classes;
  std::vector<Setting> system;
  SettingChanges system_changes;
  int amps = 0;  // of that system
};

// The TOML of a built-in profile, or else of the file of that name.
std::string profile_text(const std::string& name, const std::string& encoding);
// Its settings, after those of the built-in profile that it names as its base.
std::vector<Setting> profile_settings(const std::string& name, const std::string& encoding);

// Whether the key describes the work, and not the system.
bool is_profile_key(std::string_view key);

}  // namespace ampflow::traces
