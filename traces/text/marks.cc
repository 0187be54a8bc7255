#include "traces/text/marks.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "traces/text/marks.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ampflow::traces::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Bytes>
HWY_INLINE std::uint64_t mark_bits(Bytes bytes, const char* from, char separator) {
  const auto loaded = hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(from));
  auto marked = hn::Eq(loaded, hn::Set(bytes, separator));
  for (const char mark : {'"', '\\', '\r', '\n'})
    marked = hn::Or(marked, hn::Eq(loaded, hn::Set(bytes, mark)));
  std::uint64_t bits = 0;
  hn::StoreMaskBits(bytes, marked, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

std::uint32_t* find_marks_kernel(std::string_view text, char separator, std::uint32_t* to) {
  constexpr std::size_t kBlock = 64;
  const hn::CappedTag<std::uint8_t, kBlock> bytes;
  std::size_t at = 0;
  for (; at + kBlock <= text.size(); at += kBlock) {
    std::uint64_t bits = 0;
    for (std::size_t lane = 0; lane < kBlock; lane += hn::Lanes(bytes))
      bits |= mark_bits(bytes, &text[at + lane], separator) << lane;
    for (; bits != 0; bits &= bits - 1) *to++ = static_cast<std::uint32_t>(at + std::countr_zero(bits));
  }
  for (; at < text.size(); ++at) {
    if (mark_bits(hn::CappedTag<std::uint8_t, 1>(), &text[at], separator) != 0)
      *to++ = static_cast<std::uint32_t>(at);
  }
  return to;
}

}  // namespace ampflow::traces::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ampflow::traces {

HWY_EXPORT(find_marks_kernel);

std::span<const std::uint32_t> find_marks(std::string_view text, char separator,
                                          std::vector<std::uint32_t>& room) {
  if (room.size() < text.size()) room.resize(text.size());
  return {room.data(), HWY_DYNAMIC_DISPATCH(find_marks_kernel)(text, separator, room.data())};
}

}  // namespace ampflow::traces
#endif
