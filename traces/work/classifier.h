#pragma once
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/request.h"
#include "core/settings.h"

namespace ampflow::traces {

// Puts a request in the workload of the first rule that it meets.
class Classifier {
 public:
  // `names` holds the rules' workloads. The settings must outlive this. Throws InputError.
  Classifier(const Settings& settings, const TraceNames& names);

  [[nodiscard]] bool reads_labels() const;
  [[nodiscard]] std::uint32_t workload_of(const Request& request, std::span<const Step> steps,
                                          std::string_view labels) const;

 private:
  struct Rule {
    const RuleSettings* given;
    std::uint32_t workload;
    std::vector<bool> takes_from;  // by workload
  };

  [[nodiscard]] bool uses_cpu_as_asked(const RuleSettings& rule, std::span<const Step> steps) const;

  std::vector<Rule> rules_;
  int amps_;
};

// The number of the name in `names`, whatever its letter case; or their count.
std::uint32_t number_of(std::span<const std::string> names, std::string_view name);

}  // namespace ampflow::traces
