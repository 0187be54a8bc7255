#pragma once
#include <fmt/format.h>

#include "core/text.h"
#include "replay/planning/remedies.h"

// Each adds the remedies of one kind, where they apply.
namespace ampflow::planning {

using Remedies = std::vector<Remedy>;

// Workload management: what runs when.
void throttle_culprits(const Case& found, Remedies& remedies);
void loosen_throttles(const Case& found, Remedies& remedies);
void limit_loads(const Case& found, Remedies& remedies);
void admit_loads(const Case& found, Remedies& remedies);
void tune_streams(const Case& found, Remedies& remedies);
void expedite_victims(const Case& found, Remedies& remedies);
void lower_priorities(const Case& found, Remedies& remedies);
void move_culprits(const Case& found, Remedies& remedies);

// The system and its tables.
void check_deadlocks_sooner(const Case& found, Remedies& remedies);
void add_awts(const Case& found, Remedies& remedies);
void even_out(const Case& found, Remedies& remedies);
void withstand_faults(const Case& found, Remedies& remedies);
void strengthen_nodes(const Case& found, Remedies& remedies);
void add_nodes(const Case& found, Remedies& remedies);

inline constexpr int kCountMax = 1'000'000'000;

// `base` times each factor, as whole numbers from 1 to `max` that differ from it and from each other.
std::vector<int> scaled(double base, std::initializer_list<double> factors, int max);

std::string assign(std::string_view key, const auto& value) { return fmt::format("{}={}", key, value); }

std::string assign(std::string_view section, std::string_view name, std::string_view key, const auto& value) {
  return fmt::format("{}.{}.{}={}", section, name, key, value);
}

template <class Entry>
Entry entry_of(const std::map<std::string, Entry>& entries, const std::string& name) {
  const auto found = entries.find(lower_case(name));
  return found == entries.end() ? Entry{} : found->second;
}

}  // namespace ampflow::planning
