#pragma once
#include <cstdint>
#include <memory>
#include <vector>

#include "core/request.h"
#include "traces/generator/class_stream.h"
#include "traces/generator/profile.h"
#include "traces/trace.h"

namespace ampflow::traces {

// Makes up the requests of a profile, in constant memory. A seed gives the same ones on every machine.
class Generator final : public Trace {
 public:
  // Throws InputError if the profile gives no request.
  Generator(Profile profile, std::uint64_t seed);

  // Lays the profile's system over `described`, and goes through the requests once for the facts. Names and
  // requests can be had without it.
  void settle_system(Settings& described, bool what_if) override;

  [[nodiscard]] const TraceFacts& facts() const override { return facts_; }
  [[nodiscard]] const TraceNames& names() const override { return names_; }
  [[nodiscard]] std::unique_ptr<RequestSource> requests(bool with_labels) override;

 private:
  Profile profile_;
  std::uint64_t seed_;
  TraceFacts facts_;
  TraceNames names_;
  std::vector<ClassNumbers> numbers_;  // by class
};

}  // namespace ampflow::traces
