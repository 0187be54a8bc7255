#include "traces/generator/generator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "core/input_error.h"
#include "core/limits.h"
#include "core/text.h"
#include "traces/cpu_tally.h"

namespace ampflow::traces {
namespace {

class MergedClasses final : public RequestSource {
 public:
  MergedClasses(const Profile& profile, std::vector<ClassStream> streams, bool with_labels)
      : profile_(profile),
        streams_(std::move(streams)),
        with_labels_(with_labels),
        end_ns_(profile.requests > 0 ? limits::kArrivalNs : round_nanos(profile.hours * 3'600 * kSecond)),
        requests_left_(profile.requests > 0 ? profile.requests : std::numeric_limits<std::uint64_t>::max()) {
    check_expected();
  }

  void read(RequestBatch& batch) override {
    batch.clear();
    for (; requests_left_ > 0 && batch.steps.size() < kBatchRows; --requests_left_) {
      const auto earliest = std::ranges::min_element(streams_, {}, &ClassStream::next_arrival_ns);
      if (earliest == streams_.end() || earliest->next_arrival_ns() >= end_ns_) return check_count();
      earliest->append_request(batch, with_labels_);
    }
  }

 private:
  // So that a profile that cannot be met is not refused only after hours.
  void check_expected() const {
    double expected = 0;
    for (const ClassStream& stream : streams_) expected += stream.arrivals_by(end_ns_);
    constexpr double kDeviations = 10;
    if (expected + kDeviations * (std::sqrt(expected) + 1) + static_cast<double>(streams_.size()) <
        static_cast<double>(profile_.requests))
      check_count();
    if (profile_.requests > 0 || expected <= limits::kRequests) return;
    throw InputError({.where = printable(profile_.name),
                      .what = fmt::format("this profile gives about {:.2g} requests, and the limit is {}",
                                          expected, limits::kRequests),
                      .fix = "lower trace.hours, trace.scale or per_hour"});
  }

  void check_count() const {
    if (profile_.requests == 0) return;
    throw InputError({.where = printable(profile_.name),
                      .what = fmt::format("{} requests do not arrive within {} years", profile_.requests,
                                          limits::kArrivalNs / limits::kYear),
                      .fix = "lower trace.requests, or raise per_hour or trace.scale"});
  }

  const Profile& profile_;
  std::vector<ClassStream> streams_;
  bool with_labels_;
  Nanos end_ns_;
  std::uint64_t requests_left_;
};

// Numbers names in the order in which they come, ignoring letter case.
class Numbering {
 public:
  explicit Numbering(std::vector<std::string>& names) : names_(names) {}

  std::size_t of(const std::string& name) {
    const auto [entry, added] = numbers_.try_emplace(lower_case(name), names_.size());
    if (added) names_.push_back(name);
    return entry->second;
  }

 private:
  std::vector<std::string>& names_;
  std::map<std::string, std::size_t> numbers_;
};

void check_name_bytes(const Profile& profile) {
  std::size_t bytes = 0;
  for (const RequestClass& given : profile.classes) {
    const std::size_t table_bytes = fmt::formatted_size("{}_{}", given.table, given.tables) + 1;
    bytes += given.name.size() + 1 + given.workload.size() + 1 + table_bytes * given.tables;
    if (bytes <= limits::kAllNamesBytes) continue;
    throw InputError({.where = given.where,
                      .what = fmt::format("the names of the classes' tables come to more than {} MB",
                                          limits::kAllNamesBytes >> 20),
                      .fix = "give them fewer tables, or shorter names"});
  }
}

std::vector<std::uint16_t> number_tables(const RequestClass& given, Numbering& tables) {
  if (given.table.empty()) return {0};
  std::vector<std::uint16_t> numbers;
  for (int index = 1; index <= given.tables; ++index) {
    const std::size_t number =
        tables.of(given.tables == 1 ? given.table : fmt::format("{}_{}", given.table, index));
    if (number >= limits::kTables) {
      throw InputError({.where = given.where,
                        .what = fmt::format("the classes have {} tables or more in all", limits::kTables),
                        .fix = "give them fewer"});
    }
    numbers.push_back(static_cast<std::uint16_t>(number));
  }
  return numbers;
}

}  // namespace

Generator::Generator(Profile profile, std::uint64_t seed) : profile_(std::move(profile)), seed_(seed) {
  check_name_bytes(profile_);
  Numbering workloads(names_.workloads);
  Numbering tables(names_.tables);
  std::uint32_t sessions = 0;
  for (const RequestClass& given : profile_.classes) {
    ClassNumbers& numbers = numbers_.emplace_back();
    numbers.workload = static_cast<std::uint32_t>(workloads.of(given.workload));
    numbers.tables = number_tables(given, tables);
    if (given.steps[0] == StepKind::kStream) {
      // All of a class's jobs share one entry, so that the names do not grow with the trace.
      numbers.stream = static_cast<std::uint32_t>(names_.streams.size());
      StreamJob& job = names_.streams.emplace_back(given.job);
      job.name = given.name;
      job.sessions = std::max(job.sessions, 1U);
    } else {
      numbers.sessions = given.job.sessions;
      numbers.first_session = std::exchange(sessions, sessions + numbers.sessions);
    }
  }
  facts_.requests = profile_.requests;
  RequestBatch first;
  requests(false)->read(first);
  if (first.requests.empty()) {
    throw InputError({.where = printable(profile_.name),
                      .what = "this profile gives no requests",
                      .fix = "give it a [class.NAME] with steps and per_hour, or raise trace.hours"});
  }
}

void Generator::settle_system(Settings& described, bool /*what_if*/) {
  profile_.system_changes.apply_to(described);
  facts_ = {};
  CpuTally cpu;
  RequestBatch batch;
  const std::unique_ptr<RequestSource> source = requests(false);
  for (source->read(batch); !batch.requests.empty(); source->read(batch)) {
    facts_.requests += batch.requests.size();
    facts_.first_arrival_ns = std::min(facts_.first_arrival_ns, batch.requests.front().at_ns);
    facts_.last_arrival_ns = batch.requests.back().at_ns;
    for (const Step& step : batch.steps) cpu.add(step);
  }
  facts_.cpu_s = cpu.seconds_on(described.amps());
}

std::unique_ptr<RequestSource> Generator::requests(bool with_labels) {
  std::vector<ClassStream> streams;
  streams.reserve(numbers_.size());
  for (std::size_t index = 0; index < numbers_.size(); ++index)
    streams.emplace_back(profile_, profile_.classes[index], numbers_[index], seed_);
  return std::make_unique<MergedClasses>(profile_, std::move(streams), with_labels);
}

}  // namespace ampflow::traces
