#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "traces/text/header.h"

namespace ampflow::traces {

// In the order of the schema.
namespace trace_column {
// clang-format off
enum : std::uint8_t {
  kRequest, kAt, kSession, kWorkload, kThink, kParse, kStep, kKind, kEach, kTotal, kHot, kCpu, kAmp, kKey, kAmps,
  kTable, kRows, kLockMode, kTables, kSessions, kPack, kSerialize, kKeys, kZipf, kRate, kDelay, kIo, kBynet,
  kUser, kApp, kQueryBand, kAccount, kStatement, kOriginDate
};
// clang-format on
}  // namespace trace_column

Schema trace_csv_schema();

// Adds a note for each column that a trace does not have. Throws InputError for one that looks misspelt, as
// it would silently take its default.
void note_other_columns(const Header& header, std::vector<std::string>& notes);

}  // namespace ampflow::traces
