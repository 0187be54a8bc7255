#include "replay/analysis/diagnosis/diagnosis.h"

#include <algorithm>
#include <functional>
#include <map>

namespace ampflow::analysis {
namespace {

using LabelsByPosition = std::map<std::uint64_t, std::string>;

constexpr std::size_t kPartiesListed = 10;
// Ordinary work fills whatever the cause leaves, so a cause need not hold most of the AWTs.
constexpr double kDecisiveShare = 1.0 / 3;
// Less will do if the queue would mostly have fitted in those that it has.
constexpr double kTippingShare = 1.0 / 6;

Cause main_cause(const Blame& blame) {
  const auto* const heaviest =
      std::ranges::max_element(blame.charges.begin() + 1, blame.charges.end(), {}, &Charge::weight);
  const auto cause = static_cast<Cause>(heaviest - blame.charges.begin());
  const bool tips = heaviest->tipped_s >= blame.seen_s / 2;
  const double needed = (tips ? kTippingShare : kDecisiveShare) * blame.holders.workloads().total();
  return heaviest->weight >= needed ? cause : kConcurrency;
}

void list_requests(const Blame& blame, LabelsByPosition& labels) {
  for (const Suspects* suspects : {&blame.holders, &blame.charges[main_cause(blame)].culprits}) {
    for (const auto& [position, entry] : suspects->requests()) labels[position] = entry.request.labels;
  }
}

void read_labels(RequestSource& source, LabelsByPosition& labels) {
  RequestBatch batch;
  std::uint64_t position = 0;
  for (auto wanted = labels.begin(); wanted != labels.end();) {
    source.read(batch);
    if (batch.requests.empty()) return;
    std::size_t first_byte = 0;
    for (const Request& request : batch.requests) {
      if (wanted != labels.end() && wanted->first == position)
        (wanted++)->second = batch.labels.substr(first_byte, request.label_bytes);
      first_byte += request.label_bytes;
      ++position;
    }
  }
}

// Puts names to what a Blame has by number.
class Clerk {
 public:
  Clerk(const System& system, const TraceNames& names, const LabelsByPosition& labels)
      : system_(system), names_(names), labels_(labels) {}

  [[nodiscard]] Finding finding(const Blame& blame) const {
    const double held = blame.holders.workloads().total();
    if (held == 0) return {};
    const Cause cause = main_cause(blame);
    Finding found;
    found.cause = cause;
    found.awts = held / blame.seen_s;
    for (int each = 0; each < kCauses; ++each) found.shares[each] = blame.charges[each].weight / held;
    for (int type = 0; type < kWorkTypes; ++type) {
      if ((blame.waiting_types >> type & 1) != 0) found.waiting_types.push_back(static_cast<WorkType>(type));
    }
    found.holders = parties(blame.holders, held, blame.seen_s);
    found.culprits = parties(blame.charges[cause].culprits, blame.charges[cause].weight, blame.seen_s);
    found.evidence = evidence(blame, cause);
    return found;
  }

 private:
  [[nodiscard]] Parties parties(const Suspects& suspects, double total, double seen_s) const {
    const auto party = [&](std::string_view name, double weight) {
      return Party{std::string(name), weight / total, weight / seen_s};
    };
    Parties listed;
    for (const auto& [workload, weight] : suspects.workloads().weights())
      listed.workloads.push_back(party(names_.workloads[workload], weight));

    std::map<std::string_view, double> users;
    std::map<std::string_view, double> applications;
    for (const auto& [position, entry] : suspects.requests()) {
      const auto labels = split_labels(labels_.at(position));
      users[labels[kUserLabel]] += entry.stands_for;
      applications[labels[kAppLabel]] += entry.stands_for;
      Party& request = listed.requests.emplace_back(party(labels[kQueryIdLabel], entry.own));
      if (request.name.empty()) request.name = std::to_string(position + 1);  // as in requests.csv
      request.workload = names_.workloads[entry.request.workload];
      request.user = labels[kUserLabel];
      request.is_stream = entry.request.is_pack;
    }
    for (const auto& [weights, list] :
         {std::pair(&users, &listed.users), {&applications, &listed.applications}}) {
      weights->erase("");
      for (const auto& [name, weight] : *weights) list->push_back(party(name, weight));
    }
    for (std::vector<Party>* list :
         {&listed.workloads, &listed.users, &listed.applications, &listed.requests}) {
      std::ranges::stable_sort(*list, std::greater(), &Party::share);
      list->resize(std::min(list->size(), kPartiesListed));
    }
    return listed;
  }

  [[nodiscard]] Evidence evidence(const Blame& blame, Cause cause) const {
    const Charge& charge = blame.charges[cause];
    const std::int64_t place = charge.places.winner().value_or(0);
    Evidence found;
    if (cause == kSkew || cause == kLocks) found.table = system_.tables[*charge.tables.winner()].name;
    if (cause == kSkew) {
      found.amp = static_cast<int>(place);
      found.amp_share = charge.places.weights().at(place) / charge.weight;
    } else if (cause == kCpuShortage) {
      found.resource = static_cast<Resource>(place);
      found.speed = blame.speed_weight / charge.weight;
    } else if (cause == kFailure) {
      found.fault = system_.faults[place];
    }
    return found;
  }

  const System& system_;
  const TraceNames& names_;
  const LabelsByPosition& labels_;
};

}  // namespace

Diagnosis diagnose(const Saturation& saturation, const System& system, const TraceNames& names,
                   RequestSource* labelled) {
  LabelsByPosition labels;
  list_requests(saturation.blame, labels);
  for (const Episode& episode : saturation.episodes) list_requests(episode.blame, labels);
  if (labelled != nullptr) read_labels(*labelled, labels);

  const Clerk clerk(system, names, labels);
  Diagnosis diagnosis{clerk.finding(saturation.blame), {}};
  diagnosis.episodes.reserve(saturation.episodes.size());
  for (const Episode& episode : saturation.episodes)
    diagnosis.episodes.push_back(clerk.finding(episode.blame));
  return diagnosis;
}

}  // namespace ampflow::analysis
