#include "replay/engine/arrivals.h"

#include "core/input_error.h"
#include "core/limits.h"
#include "replay/engine/phases.h"

namespace ampflow::engine {

Arrivals::Arrivals(const System& system, RequestSource& source, hashmap::Router& router)
    : source_(source), arrival_rate_(system.arrival_rate), router_(router) {
  read_batch();
  if (!batch_.requests.empty()) first_ns_ = request().at_ns;
  set_time();
}

void Arrivals::advance() {
  first_step_ += request().step_count;
  first_label_byte_ += request().label_bytes;
  ++position_;
  if (++index_ == batch_.requests.size()) read_batch();
  set_time();
}

void Arrivals::read_batch() {
  const Stopwatch watch;
  source_.read(batch_);
  if (position_ + batch_.requests.size() > limits::kRequests) {
    throw InputError({.what = "the trace has more than " + std::to_string(limits::kRequests) + " requests",
                      .fix = "replay it in parts"});
  }
  router_.route(batch_.steps, routes_);
  index_ = first_step_ = first_label_byte_ = 0;
  reading_s_ += watch.seconds();
}

void Arrivals::set_time() {
  if (batch_.requests.empty()) {
    at_ns_ = kNever;
  } else if (arrival_rate_ == 1) {
    at_ns_ = request().at_ns;  // a double would round the times of a long trace
  } else {
    const Nanos offset_ns = round_nanos(static_cast<double>(request().at_ns - first_ns_) / arrival_rate_);
    at_ns_ = std::min(first_ns_ + offset_ns, limits::kClockNs);
  }
}

}  // namespace ampflow::engine
