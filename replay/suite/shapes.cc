#include "replay/suite/shapes.h"

#include <algorithm>
#include <array>
#include <random>

#include "traces/generator/portable_math.h"
#include "traces/trace.h"

namespace ampflow::suite {
namespace {

struct Queries {
  std::uint32_t requests;
  double pool_load;     // the share of the AWTs for new work that the requests ask for
  bool uneven = false;  // every AMP has a demand of its own
  bool shared = false;  // CPU is short, workloads have priorities, and a step in four redistributes
};

// The standard library's distributions differ between its makers.
double exponential(std::mt19937_64& random) {
  return -traces::portable_log(static_cast<double>((random() >> 11) + 1) * 0x1p-53);
}

Case empty_case() {
  Case made{
      .settings = {}, .names = {.workloads = {"high", "medium", "low"}, .tables = {"", "t"}}, .trace = {}};
  made.settings.system = {.nodes = 25, .amps_per_node = 40, .cores_per_node = 55};
  return made;
}

Step query_step(const Queries& shape, std::int64_t amps, bool second, std::mt19937_64& random) {
  const Nanos demand_ns = kMillisecond + round_nanos(exponential(random) * kSecond);
  return {
      .total_ns = demand_ns * amps,
      .hot_ns = shape.uneven ? 0 : round_nanos(0.3 * exponential(random) * static_cast<double>(demand_ns)),
      .cpu_ppm = shape.shared ? kWholeCorePpm / 10 : 0,
      .place = static_cast<std::uint32_t>(random()),
      .table = 1,
      .kind = shape.shared && second ? StepKind::kRedistribute : StepKind::kAll};
}

Case queries(const Queries& shape) {
  constexpr int kSteps = 4;
  constexpr int kNewWorkAwts = 50;
  std::mt19937_64 random(1);
  Case made = empty_case();
  if (shape.shared) {
    made.settings.workloads = {{"high", {Priority::kHigh, {}}}, {"low", {Priority::kLow, {}}}};
  } else {
    made.settings.flow_control.queue_limit = 1'000'000;
  }
  for (int amp = 0; shape.uneven && amp < made.settings.amps(); ++amp)
    made.settings.tables["t"].amp_rows.push_back(static_cast<double>(800 + random() % 400));
  Nanos at_ns = 0;
  for (std::uint32_t number = 0; number < shape.requests; ++number) {
    at_ns += round_nanos(exponential(random) * kSteps * kSecond / (kNewWorkAwts * shape.pool_load));
    made.trace.requests.push_back({.at_ns = at_ns, .workload = number % 3, .step_count = kSteps});
    for (int step = 0; step < kSteps; ++step)
      made.trace.steps.push_back(query_step(shape, made.settings.amps(), step == 1, random));
  }
  return made;
}

// One-row writes with fallback, 500 a second on each AMP.
Case rows() {
  std::mt19937_64 random(1);
  Case made = empty_case();
  for (std::uint32_t key = 0; key < 500'000; ++key) {
    made.trace.requests.push_back({.at_ns = 2 * kMicrosecond * key, .step_count = 1});
    made.trace.steps.push_back({.each_ns = static_cast<Nanos>(200'000 + random() % 1'600'000),
                                .cpu_ppm = kWholeCorePpm / 10,
                                .place = key,
                                .table = 1,
                                .kind = StepKind::kDml,
                                .by_key = true});
  }
  return made;
}

constexpr auto kShapes = std::to_array<Shape>({
    {"light", [] { return queries({10'000, 0.6}); }},
    {"busy", [] { return queries({5'000, 0.95}); }},
    {"overload", [] { return queries({3'000, 1.05}); }},
    {"uneven", [] { return queries({.requests = 3'000, .pool_load = 0.8, .uneven = true}); }},
    {"contended", [] { return queries({.requests = 10'000, .pool_load = 0.25, .shared = true}); }},
    {"rows", rows},
});

}  // namespace

std::span<const Shape> shapes() { return kShapes; }

void CaseSource::read(RequestBatch& batch) {
  std::size_t requests = 0;
  std::size_t steps = 0;
  while (requests < requests_.size() && steps < traces::kBatchRows) steps += requests_[requests++].step_count;
  batch.requests.assign(requests_.data(), requests_.data() + requests);
  batch.steps.assign(steps_.data(), steps_.data() + steps);
  batch.labels.clear();
  requests_ = requests_.subspan(requests);
  steps_ = steps_.subspan(steps);
}

}  // namespace ampflow::suite
