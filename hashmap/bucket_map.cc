#include "hashmap/bucket_map.h"

#include <algorithm>
#include <array>

namespace ampflow::hashmap {
namespace {

constexpr int kPublishedRuleAmps = 16;

// The n-th AMP takes the first and then every n-th bucket of each owner.
void add_amp_as_published(std::vector<std::uint16_t>& owners, int new_amp) {
  std::array<int, kPublishedRuleAmps> to_skip{};
  for (std::uint16_t& owner : owners) {
    int& skip = to_skip[owner];
    const int taken = -static_cast<int>(skip == 0);  // a mask: the pattern defeats branch prediction
    owner = static_cast<std::uint16_t>(owner ^ ((owner ^ new_amp) & taken));
    skip += (taken & (new_amp + 1)) - 1;
  }
}

// Each further AMP takes from the others whatever they hold above an even share.
void add_amps_evenly(std::vector<std::uint16_t>& owners, int amps) {
  const int buckets = static_cast<int>(owners.size());
  std::vector<std::vector<std::uint32_t>> held(amps);
  for (int bucket = 0; bucket < buckets; ++bucket) held[owners[bucket]].push_back(bucket);

  for (int count = kPublishedRuleAmps + 1; count <= amps; ++count) {
    const int share = buckets / count;
    const int with_one_more = buckets % count;
    // While the share stays the same, only the AMPs that lose their extra bucket give any.
    const bool same_share = share == buckets / (count - 1);
    const int last_giver = same_share ? buckets % (count - 1) : count - 1;
    std::vector<std::uint32_t>& taker = held[count - 1];
    taker.reserve(share);
    for (int giver = same_share ? with_one_more : 0; giver < last_giver; ++giver) {
      const int kept = share + (giver < with_one_more ? 1 : 0);
      taker.insert(taker.end(), held[giver].begin() + kept, held[giver].end());
      held[giver].resize(kept);
    }
  }
  for (int amp = kPublishedRuleAmps; amp < amps; ++amp) {
    for (const std::uint32_t bucket : held[amp]) owners[bucket] = static_cast<std::uint16_t>(amp);
  }
}

}  // namespace

std::vector<std::uint16_t> make_bucket_map(int amps, int bucket_bits) {
  std::vector<std::uint16_t> owners(std::size_t{1} << bucket_bits);
  for (int amp = 1; amp < std::min(amps, kPublishedRuleAmps); ++amp) add_amp_as_published(owners, amp);
  if (amps > kPublishedRuleAmps) add_amps_evenly(owners, amps);
  return owners;
}

}  // namespace ampflow::hashmap
