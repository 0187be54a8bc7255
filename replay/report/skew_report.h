#pragma once
#include <span>
#include <string>

#include "replay/analysis/skew.h"

namespace ampflow::report {

std::string skew_text(const analysis::SkewQuestion& question, std::span<const analysis::KeySkew> keys);
std::string skew_json(const analysis::SkewQuestion& question, std::span<const analysis::KeySkew> keys);
// The table's section of a system file.
std::string skew_toml(const std::string& table_name, const analysis::KeySkew& key);

}  // namespace ampflow::report
