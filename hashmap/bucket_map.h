#pragma once
#include <cstdint>
#include <span>
#include <vector>

namespace ampflow::hashmap {

// Each bucket's AMP. The shares are even, and a map for more AMPs differs only in the buckets of the new
// ones. A `site_map`, of 2^bucket_bits buckets, is where growth starts from; for fewer AMPs than it has, only
// the buckets of the lost ones move.
std::vector<std::uint16_t> make_bucket_map(int amps, int bucket_bits,
                                           std::span<const std::uint16_t> site_map = {});

// How many AMPs a map is for.
int amps_of_map(std::span<const std::uint16_t> map);

}  // namespace ampflow::hashmap
