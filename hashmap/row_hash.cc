#include "hashmap/row_hash.h"

#include <xxhash.h>

#include <limits>
#include <string>

#include "core/text.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hashmap/row_hash.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ampflow::hashmap::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// word * kHashFactor mod (2^32 - 5), with its halves swapped. Each word has a 64-bit lane to itself.
template <class Words>
HWY_INLINE void hash_vector(Words words, const std::uint32_t* from, std::uint32_t* to) {
  const hn::Rebind<std::uint64_t, Words> wide;
  // MulEven reads the low half of each wide lane. The one-lane target has no halves, and reads the lane.
#if HWY_TARGET == HWY_SCALAR
  const auto loaded = hn::LoadU(words, from);
#else
  const auto loaded = hn::BitCast(hn::Repartition<std::uint32_t, decltype(wide)>(),
                                  hn::PromoteTo(wide, hn::LoadU(words, from)));
#endif
  auto value = hn::MulEven(loaded, hn::Set(hn::DFromV<decltype(loaded)>(), kHashFactor));
  // 2^32 is 5 modulo 2^32 - 5, so two folds of the high half leave less than twice the modulus.
  for (int fold = 0; fold < 2; ++fold) {
    const auto high = hn::ShiftRight<32>(value);
    value = hn::Add(hn::And(value, hn::Set(wide, 0xFFFF'FFFF)), hn::Add(high, hn::ShiftLeft<2>(high)));
  }
  const auto past_modulus = hn::ShiftRight<32>(hn::Add(value, hn::Set(wide, (1ULL << 32) - kHashModulus)));
  value = hn::Add(value, hn::Add(past_modulus, hn::ShiftLeft<2>(past_modulus)));
  hn::StoreU(hn::RotateRight<16>(hn::TruncateTo(words, value)), words, to);
}

void hash_rows_kernel(const std::uint32_t* from, std::uint32_t* to, std::size_t count) {
  const hn::Rebind<std::uint32_t, hn::ScalableTag<std::uint64_t>> words;
  std::size_t i = 0;
  for (; i + hn::Lanes(words) <= count; i += hn::Lanes(words)) hash_vector(words, from + i, to + i);
  for (; i < count; ++i) hash_vector(hn::CappedTag<std::uint32_t, 1>(), from + i, to + i);
}

}  // namespace ampflow::hashmap::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ampflow::hashmap {

HWY_EXPORT(hash_rows_kernel);

void hash_rows(std::span<const std::uint32_t> key_words, std::span<std::uint32_t> row_hashes) {
  HWY_DYNAMIC_DISPATCH(hash_rows_kernel)(key_words.data(), row_hashes.data(), key_words.size());
}

std::uint32_t key_word(std::int64_t key) {
  if (key >= 0 && key <= std::numeric_limits<std::uint32_t>::max()) return static_cast<std::uint32_t>(key);
  return key_word(std::to_string(key));
}

std::uint32_t key_word(std::string_view text) {
  const std::string folded = lower_case(text.substr(0, text.find_last_not_of(' ') + 1));
  return folded.empty() ? 0 : XXH32(folded.data(), folded.size(), 0);
}

}  // namespace ampflow::hashmap
#endif
