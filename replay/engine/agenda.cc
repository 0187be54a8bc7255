#include "replay/engine/agenda.h"

namespace ampflow::engine {

void Agenda::Queue::grow() {
  std::ranges::rotate(ring_, ring_.begin() + static_cast<std::ptrdiff_t>(head_ & mask_));
  tail_ -= head_;
  head_ = 0;
  ring_.resize(2 * ring_.size());
  mask_ = ring_.size() - 1;
}

void Agenda::add_to_heap(const Event& event) {
  heap_.push_back(event);
  std::ranges::push_heap(heap_, std::greater<>());
}

Event Agenda::pop_heap() {
  std::ranges::pop_heap(heap_, std::greater<>());
  const Event event = heap_.back();
  heap_.pop_back();
  return event;
}

Nanos Agenda::next_ns_apart_from(Source source) const {
  Event::Key next = Event().key;
  for (std::size_t other = 0; other < fronts_.size(); ++other) {
    if (other != source) next = std::min(next, fronts_[other]);
  }
  return static_cast<Nanos>(next >> 64);
}

void Agenda::postpone(Source source, Nanos by_ns) {
  for (std::size_t index = 0; index < count(source); ++index)
    queues_[source][index].key += static_cast<Event::Key>(by_ns) << 64;
  refresh_front(source);
  find_first();
}

void Agenda::remove_if(const std::function<bool(const Event&)>& unwanted) {
  for (Queue& queue : queues_) {
    while (!queue.empty()) heap_.push_back(queue.pop());
  }
  std::erase_if(heap_, unwanted);
  std::ranges::make_heap(heap_, std::greater<>());
  for (std::size_t source = 0; source < fronts_.size(); ++source) refresh_front(source);
  find_first();
}

}  // namespace ampflow::engine
