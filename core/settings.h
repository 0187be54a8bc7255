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
  std::vector<double> amp_rows;
  // The AMPs of the system when amp_rows was given. A what-if with another number stretches the list.
  int amps_when_stated = 0;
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
  } hashmap;
  struct {
    double arrival_rate = 1;
    int interval_s = 600;
    int backlog_limit = 2'000'000;
  } replay;
  // By name in lower case.
  std::map<std::string, WorkloadSettings> workloads;
  std::map<std::string, TableSettings> tables;

  // Where each key that a user gave was given, for messages and to tell it from a default.
  std::map<std::string, std::string> stated_at;

  [[nodiscard]] std::int64_t amps() const { return std::int64_t{system.nodes} * system.amps_per_node; }
};

}  // namespace ampflow
