#pragma once
#include <span>
#include <string_view>
#include <vector>

#include "core/request.h"
#include "core/system.h"
#include "hashmap/router.h"

namespace ampflow::engine {

// The trace as the coordinator meets it: a request at a time, routed, on the replay's clock.
class Arrivals {
 public:
  Arrivals(const System& system, RequestSource& source, hashmap::Router& router);

  // kNever at the end of the trace; the rest is valid only before that.
  [[nodiscard]] Nanos at_ns() const { return at_ns_; }
  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] const Request& request() const { return batch_.requests[index_]; }
  [[nodiscard]] std::span<const Step> steps() const {
    return std::span(batch_.steps).subspan(first_step_, request().step_count);
  }
  [[nodiscard]] std::span<const hashmap::Route> routes() const {
    return std::span(routes_).subspan(first_step_, request().step_count);
  }
  [[nodiscard]] std::string_view labels() const {
    return std::string_view(batch_.labels).substr(first_label_byte_, request().label_bytes);
  }

  [[nodiscard]] double reading_s() const { return reading_s_; }

  void advance();

 private:
  void read_batch();
  void set_time();

  RequestSource& source_;
  double arrival_rate_;
  hashmap::Router& router_;
  RequestBatch batch_;
  std::vector<hashmap::Route> routes_;
  std::size_t index_ = 0;
  std::size_t first_step_ = 0;
  std::size_t first_label_byte_ = 0;
  std::uint64_t position_ = 0;
  double reading_s_ = 0;
  Nanos first_ns_ = 0;
  Nanos at_ns_ = kNever;
};

}  // namespace ampflow::engine
