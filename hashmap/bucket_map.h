#pragma once
#include <cstdint>
#include <vector>

namespace ampflow::hashmap {

// Each bucket's AMP. The shares are even, and a map for more AMPs differs only in the buckets of the new
// ones.
std::vector<std::uint16_t> make_bucket_map(int amps, int bucket_bits);

}  // namespace ampflow::hashmap
