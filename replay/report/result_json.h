#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "replay/analysis/scored_replay.h"

// The parts of summary.json, which other commands print too.
namespace ampflow::report {

using Json = nlohmann::ordered_json;

inline constexpr auto kResourceNames = std::to_array<std::string_view>({"cpu", "disk", "bynet"});

Json result_json(const analysis::Replayed& replayed);
// The `result` of no requests, which shows what fields there will be.
Json blank_result(const Settings& settings, const TraceNames& names);
Json diagnosis_json(const analysis::Replayed& replayed);
Json episode_json(const analysis::Episode& episode, std::int64_t origin_day);
Json input_json(const traces::TraceFacts& input);
// What makes two results incomparable if it differs.
Json assumptions_json(const traces::TraceFacts& input, const analysis::Window& window);
void add_phases(const engine::Phases& phases, Json& json);

// As it is printed and stored.
std::string json_text(const Json& json);

}  // namespace ampflow::report
