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
