#pragma once
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/moment.h"

namespace ampflow {

// In the order in which a queue serves them.
enum class Priority : std::uint8_t { kTactical, kSlg, kTop, kHigh, kMedium, kLow };
inline constexpr auto kPriorityNames =
    std::to_array<std::string_view>({"tactical", "slg", "top", "high", "medium", "low"});

struct ThrottleSettings {
  int limit = 0;                      // 0 for none
  std::vector<std::string> exempt{};  // workloads
  bool all_amp_only = false;
};

struct WorkloadSettings {
  Priority priority = Priority::kMedium;
  std::optional<bool> expedite{};
  ThrottleSettings throttle{};
  double share = 0;  // percent of what reaches its SLG tier
  int tier = 1;
  std::string group{};
  bool drop = false;
  double shift_s = 0;
  double skew = 1;  // the part of hot_s that stays on the hot AMP
};

struct TableSettings {
  bool fallback = true;
  int amps = 0;  // of its map; 0 for all
  std::vector<double> amp_rows;
  // The AMPs of the system when amp_rows was given. A what-if with another number stretches the list.
  int amps_when_stated = 0;
  ThrottleSettings throttle;
  double size_gb = 0;
  std::optional<Moment> move_at;
};

// Overrides for a StreamJob.
struct StreamSettings {
  std::optional<int> sessions;
  std::optional<int> pack;
  std::optional<bool> serialize;
  std::optional<double> rate;
  std::optional<std::int64_t> keys;
  std::optional<double> zipf;
  std::vector<std::uint32_t> file_keys;  // key words, used in turn in place of drawn ones
};

struct GroupSettings {
  std::string partition;  // empty for the default one
  double weight = 10;
};

struct Growth {
  double requests = 1;
  double data = 1;
};

// Nodes that are alike. 0 is no limit, and for memory, not known.
struct NodeKind {
  int nodes = 4;
  int amps_per_node = 24;
  int cores_per_node = 12;
  double cpu_speed = 1;
  double disk_mb_per_s = 0;
  double bynet_mb_per_s = 0;
  double memory_mb = 0;
};

// The entries of lists have a name: the user's, or else the place where they were written.
struct NodeGroupSettings {
  std::string name;
  // Laid over [system], so that what is not given follows it.
  std::vector<std::function<void(NodeKind&)>> changes{};
};

struct FaultSettings {
  std::string name;
  std::string where{};
  std::optional<int> amp{};
  std::optional<int> node{};
  bool bynet = false;
  Moment from{};
  std::optional<Moment> until{};
};

// Puts the requests that meet all of its conditions in a workload.
struct RuleSettings {
  enum Field : std::uint8_t { kUser, kAccount, kApp, kStatement, kQueryBand, kFromWorkload, kFields };

  std::string name;
  std::string where{};
  std::string workload{};
  std::array<std::vector<std::string>, kFields> patterns{};  // any of which must match, if there are some
  std::optional<double> cpu_min_s{};
  std::optional<double> cpu_max_s{};
};

struct Settings;

// Hours of the week in which some settings are different.
struct WindowSettings {
  static constexpr unsigned kEveryDay = 0x7F;

  std::string name;
  std::string where{};
  Nanos from_ns = 0;  // past midnight; a window that ends no later than it starts runs into the next day
  Nanos until_ns = 0;
  unsigned days = kEveryDay;  // on which it starts; Monday is bit 0
  std::vector<std::function<void(Settings&)>> changes{};
};

// The system file's keys, under their own names and units. docs/formats.md explains them.
struct Settings {
  NodeKind system;
  ThrottleSettings throttle;  // of the system
  struct {
    int size = 4;
    int hot_standby = 0;
    double restart_s = 300;
  } cliques;
  struct {
    int total = 80;
    int new_work_limit = 0;  // 0 follows total
    int expedited_reserve = 0;
    int expedited_level2 = 2;
    double memory_mb = 0;
  } awt;
  struct {
    int queue_limit = 0;  // 0 follows nodes
    double retry_ms = 40;
    double retry_max_ms = 2560;
  } flow_control;
  struct {
    double latency_us = 50;
    double merge_rows_per_s = 1e6;
  } bynet;
  struct {
    int bucket_bits = 20;
    int cluster_size = 2;
    std::vector<std::uint16_t> site_map{};  // each bucket's AMP, if the site has given its own
    double move_mb_per_s = 20;              // on each AMP of the old map
  } hashmap;
  struct {
    double deadlock_check_s = 240;
  } locks;
  struct {
    int max_load_tasks = 5;
    int max_load_awt = 0;
    bool reject_over_limit = false;
    double sleep_s = 360;
    double tenacity_s = 0;
    int max_stream_sessions = 0;  // 0 for no limit
  } utilities;
  struct {
    double arrival_rate = 1;
    int interval_s = 600;
    int backlog_limit = 2'000'000;
  } replay;
  struct {
    double awts_per_request = 1;
  } import;
  Growth growth;
  double growth_spread_s = 60;

  // By name in lower case.
  std::map<std::string, WorkloadSettings> workloads;
  std::map<std::string, Growth> workload_growth;
  std::map<std::string, TableSettings> tables;
  std::map<std::string, StreamSettings> streams;
  std::map<std::string, double> partition_weights;
  std::map<std::string, GroupSettings> groups;
  // In the order given.
  std::vector<NodeGroupSettings> node_groups;
  std::vector<FaultSettings> faults;
  std::vector<RuleSettings> rules;
  std::vector<WindowSettings> windows;

  // Where each key that a user gave was given, for messages and to tell it from a default.
  std::map<std::string, std::string> stated_at;
  std::map<std::string, std::string> stated_as;  // and its value, as TOML

  // [system], and then each node group.
  [[nodiscard]] std::vector<NodeKind> node_kinds() const;
  // Over all of those.
  [[nodiscard]] std::int64_t nodes() const;
  [[nodiscard]] std::int64_t amps() const;
  [[nodiscard]] std::int64_t cores() const;
};

}  // namespace ampflow
