#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace ampflow::traces {

// Each bucket's AMP, from a CSV with a row for each of 65,536 or 1,048,576 buckets. Throws InputError.
std::vector<std::uint16_t> read_bucket_map(const std::string& path, const std::string& encoding);

}  // namespace ampflow::traces
