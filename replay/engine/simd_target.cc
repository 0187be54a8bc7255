#include "replay/engine/simd_target.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::engine {
namespace {

// Asked once, before any choice has narrowed Highway's answer.
const std::vector<std::int64_t>& usable_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

std::string name_of(std::int64_t target) { return lower_case(hwy::TargetName(target)); }

}  // namespace

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : usable_targets()) names.push_back(name_of(target));
  return names;
}

std::string choose_simd_target(std::string_view name) {
  for (const std::int64_t target : usable_targets()) {
    if (!equal_ignoring_case(name, "best") && !equal_ignoring_case(name, name_of(target))) continue;
    hwy::SetSupportedTargetsForTest(target);  // the one call that can also bring a target back
    hwy::GetChosenTarget().Update(target);
    return name_of(target);
  }
  throw InputError({.where = "--simd",
                    .what = "this machine has no such SIMD target",
                    .found = excerpt(name),
                    .fix = fmt::format("use best, {}", fmt::join(simd_targets(), ", "))});
}

}  // namespace ampflow::engine
