#include "traces/log/rows/shifted_copies.h"

#include <cstdlib>

namespace ampflow::traces {
namespace {

// Either time may have been rounded to a second.
bool are_time_zones_apart(Nanos one_ns, Nanos other_ns) {
  constexpr Nanos kZoneGrainNs = 900 * kSecond;
  const Nanos apart_ns = std::abs(one_ns - other_ns) + kSecond;
  return apart_ns >= kZoneGrainNs && apart_ns < kDay && apart_ns % kZoneGrainNs <= 2 * kSecond;
}

}  // namespace

const ShiftedCopies::Original* ShiftedCopies::add(std::uint64_t id, const LoggedRequest& request) {
  constexpr std::size_t kSampleMax = 16'384;
  if (sample_.size() == kSampleMax) {
    mask_ = 2 * mask_ + 1;
    std::erase_if(sample_, [&](const auto& entry) { return (entry.first & mask_) != 0; });
  }
  if ((id & mask_) != 0) return nullptr;
  const Original& first =
      sample_.try_emplace(id, Original{request.start_ns, request.work.cpu_ns, request.file}).first->second;
  const bool is_copy = first.file != request.file && first.cpu_ns == request.work.cpu_ns &&
                       are_time_zones_apart(first.start_ns, request.start_ns);
  return is_copy ? &first : nullptr;
}

}  // namespace ampflow::traces
