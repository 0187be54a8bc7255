#include "hashmap/bucket_map.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>

namespace ampflow::hashmap {
namespace {

using Owners = std::vector<std::uint16_t>;

constexpr int kPublishedRuleAmps = 16;

// The n-th AMP takes the first and then every n-th bucket of each owner.
void add_amp_as_published(Owners& owners, int new_amp) {
  std::array<int, kPublishedRuleAmps> to_skip{};
  for (std::uint16_t& owner : owners) {
    int& skip = to_skip[owner];
    const int taken = -static_cast<int>(skip == 0);  // a mask: the pattern defeats branch prediction
    owner = static_cast<std::uint16_t>(owner ^ ((owner ^ new_amp) & taken));
    skip += (taken & (new_amp + 1)) - 1;
  }
}

void repeat_up_to(Owners& owners, std::size_t buckets) {
  const std::size_t period = owners.size();
  owners.resize(buckets);
  for (std::size_t done = period; done < buckets; done *= 2)
    std::copy_n(owners.data(), std::min(done, buckets - done), owners.data() + done);
}

// The map for n AMPs repeats every lcm(1..n) buckets, so only one period is worked out.
Owners published_map(int amps, std::size_t buckets) {
  Owners owners = {0};
  owners.reserve(buckets);
  for (int count = 2; count <= amps; ++count) {
    repeat_up_to(owners, std::min(std::lcm(owners.size(), static_cast<std::size_t>(count)), buckets));
    add_amp_as_published(owners, count - 1);
  }
  repeat_up_to(owners, buckets);
  return owners;
}

std::vector<int> count_buckets(const Owners& owners, int amps) {
  std::vector<int> counts(amps);
  for (const std::uint16_t owner : owners) ++counts[owner];
  return counts;
}

std::vector<int> lightest_first(std::span<const int> counts) {
  std::vector<int> amps(counts.size());
  std::iota(amps.begin(), amps.end(), 0);
  std::ranges::stable_sort(amps, {}, [&](int amp) { return counts[amp]; });
  return amps;
}

// Each further AMP takes from the others whatever they hold above an even share. An AMP that holds less
// stands aside until the share has come down to it.
void add_amps_evenly(Owners& owners, int old_amps, int amps) {
  const std::vector<int> counts = count_buckets(owners, old_amps);
  std::vector<std::vector<std::uint32_t>> held(amps);
  for (int amp = 0; amp < old_amps; ++amp) held[amp].reserve(counts[amp]);
  for (std::uint32_t bucket = 0; bucket < owners.size(); ++bucket) held[owners[bucket]].push_back(bucket);

  std::vector<int> aside = lightest_first(counts);
  std::vector<int> givers;
  int buckets = 0;  // that the givers hold
  for (int amp = old_amps; amp < amps; ++amp) {
    const std::size_t level_givers = givers.size();
    for (; !aside.empty() && counts[aside.back()] > buckets / (std::ssize(givers) + 1); aside.pop_back()) {
      buckets += counts[aside.back()];
      givers.insert(std::ranges::upper_bound(givers, aside.back()), aside.back());
    }
    const int count = static_cast<int>(givers.size());
    const int share = buckets / (count + 1);
    const int with_one_more = buckets % (count + 1);
    // While the share stays the same, only the AMPs that lose their extra bucket give any.
    const bool same_share = givers.size() == level_givers && share == buckets / count;
    std::vector<std::uint32_t>& taker = held[amp];
    taker.reserve(share);
    for (int index = same_share ? with_one_more : 0; index < (same_share ? buckets % count : count);
         ++index) {
      std::vector<std::uint32_t>& giver = held[givers[index]];
      const std::size_t kept = share + (index < with_one_more ? 1 : 0);
      taker.insert(taker.end(), giver.begin() + static_cast<std::ptrdiff_t>(kept), giver.end());
      giver.resize(kept);
    }
    givers.push_back(amp);
  }
  for (int amp = old_amps; amp < amps; ++amp) {
    for (const std::uint32_t bucket : held[amp]) owners[bucket] = static_cast<std::uint16_t>(amp);
  }
}

void deal_out_lost_amps(Owners& owners, int old_amps, int amps) {
  const std::vector<int> counts = count_buckets(owners, old_amps);
  const std::vector<int> takers = lightest_first(std::span(counts).first(amps));
  auto taker = takers.begin();
  for (std::uint16_t& owner : owners) {
    if (owner < amps) continue;
    owner = static_cast<std::uint16_t>(*taker);
    if (++taker == takers.end()) taker = takers.begin();
  }
}

Owners resized(Owners owners, int old_amps, int amps) {
  if (amps > old_amps) add_amps_evenly(owners, old_amps, amps);
  if (amps < old_amps) deal_out_lost_amps(owners, old_amps, amps);
  return owners;
}

// A map takes milliseconds to make, and the replays of a sweep mostly want the same one.
class LastMap {
 public:
  Owners get(int amps, std::size_t buckets) {
    if (const std::scoped_lock lock(mutex_); amps == amps_ && buckets == owners_.size()) return owners_;
    const int old_amps = std::min(amps, kPublishedRuleAmps);
    Owners made = resized(published_map(old_amps, buckets), old_amps, amps);
    const std::scoped_lock lock(mutex_);
    owners_ = made;
    amps_ = amps;
    return made;
  }

 private:
  std::mutex mutex_;
  int amps_ = 0;
  Owners owners_;
};

}  // namespace

std::vector<std::uint16_t> make_bucket_map(int amps, int bucket_bits,
                                           std::span<const std::uint16_t> site_map) {
  if (!site_map.empty()) return resized({site_map.begin(), site_map.end()}, amps_of_map(site_map), amps);
  static LastMap last;
  return last.get(amps, std::size_t{1} << bucket_bits);
}

int amps_of_map(std::span<const std::uint16_t> map) { return std::ranges::max(map) + 1; }

}  // namespace ampflow::hashmap
