#pragma once
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ampflow {

// In the order in which a queue serves them.
enum class Priority : std::uint8_t { kTactical, kTop, kHigh, kMedium, kLow };
inline constexpr std::array<std::string_view, 5> kPriorityNames = {"tactical", "top", "high", "medium",
                                                                   "low"};

struct WorkloadSettings {
  Priority priority = Priority::kMedium;
  std::optional<bool> expedite;
};

struct TableSettings {
  bool fallback = true;
  int amps = 0;  // of its map; 0 for all
  std::vector<double> amp_rows;
  // The AMPs of the system when amp_rows was given. A what-if with another number stretches the list.
  int amps_when_stated = 0;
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

// The system file's keys, under their own names and units. docs/formats.md explains them.
struct Settings {
  struct {
    int nodes = 4;
    int amps_per_node = 24;
    int cores_per_node = 12;
    double cpu_speed = 1;
  } system;
  struct {
    int total = 80;
    int new_work_limit = 0;  // 0 follows total
    int expedited_reserve = 0;
    int expedited_level2 = 2;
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
  // By name in lower case.
  std::map<std::string, WorkloadSettings> workloads;
  std::map<std::string, TableSettings> tables;
  std::map<std::string, StreamSettings> streams;

  // Where each key that a user gave was given, for messages and to tell it from a default.
  std::map<std::string, std::string> stated_at;

  [[nodiscard]] std::int64_t amps() const { return std::int64_t{system.nodes} * system.amps_per_node; }
};

}  // namespace ampflow
