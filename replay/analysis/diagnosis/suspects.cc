#include "replay/analysis/diagnosis/suspects.h"

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

namespace ampflow::analysis {

void Votes::add(const Votes& more) {
  for (const auto& [number, weight] : more.weights_) add(number, weight);
}

double Votes::total() const {
  double sum = 0;
  for (const auto& [number, weight] : weights_) sum += weight;
  return sum;
}

std::optional<std::int64_t> Votes::winner() const {
  if (weights_.empty()) return std::nullopt;
  return std::ranges::max_element(weights_, {}, [](const auto& vote) { return vote.second; })->first;
}

Suspects::Entry& Suspects::entry_of(const SeenRequest& request) {
  const auto [place, is_new] = by_position_.try_emplace(request.position);
  if (is_new) place->second.request = request;
  return place->second;
}

void Suspects::add(const SeenRequest& request, double weight) {
  workloads_.add(request.workload, weight);
  Entry& entry = entry_of(request);
  entry.own += weight;
  entry.stands_for += weight;
}

void Suspects::add(const Suspects& more) {
  workloads_.add(more.workloads_);
  for (const auto& [position, added] : more.by_position_) {
    Entry& entry = entry_of(added.request);
    entry.own += added.own;
    entry.stands_for += added.stands_for;
  }
}

void Suspects::shrink_to(std::size_t count) {
  if (by_position_.size() <= count) return;
  std::vector<Entry*> entries;
  entries.reserve(by_position_.size());
  for (auto& [position, entry] : by_position_) entries.push_back(&entry);
  std::ranges::stable_sort(entries, std::greater(), &Entry::own);

  const std::size_t places = count / 2;
  const std::span<Entry*> light = std::span(entries).subspan(places);
  std::ranges::stable_sort(light, {}, [](const Entry* entry) { return entry->request.workload; });
  double stride = 0;
  for (const Entry* entry : light) stride += entry->stands_for / static_cast<double>(places);
  double carried = stride / 2;
  for (Entry* entry : light) {
    carried += entry->stands_for;
    const auto strides = static_cast<int>(carried / stride);
    entry->stands_for = strides * stride;
    carried -= entry->stands_for;
  }
  std::erase_if(by_position_, [](const auto& entry) { return entry.second.stands_for == 0; });
}

}  // namespace ampflow::analysis
