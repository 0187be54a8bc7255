#pragma once
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

namespace ampflow::hashmap {

inline constexpr std::uint64_t kHashModulus = (1ULL << 32) - 5;
inline constexpr std::uint32_t kHashFactor = 0x9E3779B6;

// The 32-bit word that stands for a primary index value. An integer from 0 to 2^32 - 1 is its own word.
// Text (ignoring case and trailing blanks) and other integers get a word of our choice, not Teradata's.
std::uint32_t key_word(std::int64_t key);
std::uint32_t key_word(std::string_view text);

// Writes each key word's row hash. Takes a batch because choosing the SIMD target costs an indirect call.
// The spans have equal length, need no alignment, and may be the same.
void hash_rows(std::span<const std::uint32_t> key_words, std::span<std::uint32_t> row_hashes);

// The row hash of a key of several columns, from theirs, in any order. A hash of 0 changes nothing.
constexpr std::uint32_t combine_row_hashes(std::uint32_t first, std::uint32_t second) {
  const std::uint64_t a = std::rotl(first, 16);
  const std::uint64_t b = std::rotl(second, 16);
  return std::rotl(static_cast<std::uint32_t>((a * b + a + b) % kHashModulus), 16);
}

constexpr std::uint32_t bucket_of(std::uint32_t row_hash, int bucket_bits) {
  return row_hash >> (32 - bucket_bits);
}

}  // namespace ampflow::hashmap
