#include "traces/csv/step_cells.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <limits>

#include "core/text.h"
#include "traces/csv/columns.h"
#include "traces/settings/key_file.h"

namespace ampflow::traces {
namespace {

using namespace trace_column;

// The kind of a single step with Step::lock_wait.
constexpr std::string_view kBlockedKind = "blocked";

bool is_word(std::string_view cell, std::string_view word) {
  return cell.size() == word.size() && equal_ignoring_case(cell, word);
}

// The index of the cell's word, or 0 for an empty cell.
std::size_t read_choice(const Row& row, int column, std::span<const std::string_view> words) {
  if (!row.has(column)) return 0;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (is_word(row.raw(column), words[index])) return index;
  }
  row.fail(column, "this is not one of the column's values", fmt::format("use {}", fmt::join(words, ", ")));
}

StreamJob read_stream(const Row& row) {
  static constexpr auto kFlags = std::to_array<std::string_view>({"false", "true", "no", "yes", "0", "1"});
  const StreamJob usual;
  StreamJob job{.name = std::string(row.name(kRequest)),
                .sessions = static_cast<std::uint32_t>(
                    row.integer(kSessions, 1, limits::kStreamSessions, usual.sessions)),
                .pack = static_cast<std::uint32_t>(row.integer(kPack, 1, limits::kPackRows, usual.pack)),
                .serialize = read_choice(row, kSerialize, kFlags) % 2 == 1,
                .keys = static_cast<std::uint64_t>(row.integer(kKeys, 0, limits::kKeys)),
                .zipf = row.number(kZipf, limits::kZipf),
                .rows_per_min = row.number(kRate, limits::kStreamRowsPerMin)};
  if (job.zipf > 0 && job.keys == 0)
    row.fail(kZipf, "zipf needs a number of keys to draw from", "give it in the column keys");
  return job;
}

void read_place(const Row& row, NameNumbers& numbers, Step& step) {
  if (step.kind == StepKind::kStream) {
    step.place = numbers.add_stream(row, kRequest, read_stream(row));
  } else if (row.raw(kKey).empty()) {
    step.place = static_cast<std::uint32_t>(row.integer(kAmp, 0, std::numeric_limits<std::uint32_t>::max()));
  } else {
    if (row.has(kAmp)) row.fail(kKey, "the row has both an amp and a key", "leave one of them empty");
    step.place = key_word_of(row, kKey);
    step.by_key = true;
  }
}

}  // namespace

bool is_stepless(const Row& row) {
  if (!is_word(row.raw(kKind), "none")) return false;
  // None is also how Python writes an empty cell.
  if (row.seconds(kEach) + row.seconds(kTotal) + row.seconds(kHot) > 0)
    row.fail(kKind, "a row of kind none cannot have a demand",
             "give it another kind, or leave the kind empty");
  return true;
}

void read_step(const Row& row, NameNumbers& numbers, Step& step) {
  using enum StepKind;
  step.each_ns = row.seconds(kEach);
  step.total_ns = row.seconds(kTotal);
  step.hot_ns = row.seconds(kHot);
  step.rows = static_cast<std::uint64_t>(row.integer(kRows, 0, limits::kRows));
  step.io_mb = static_cast<float>(row.number(kIo, limits::kStepDataMb));
  step.bynet_mb = static_cast<float>(row.number(kBynet, limits::kStepDataMb));
  step.cpu_ppm = static_cast<std::uint32_t>(round_nanos(row.number(kCpu, 1) * kWholeCorePpm));
  step.amps = static_cast<std::uint16_t>(row.integer(kAmps, 1, limits::kAmps));
  step.table = numbers.table(row, kTable);
  step.lock_wait = is_word(row.raw(kKind), kBlockedKind);
  step.kind = step.lock_wait ? kSingle : static_cast<StepKind>(read_choice(row, kKind, kStepKindNames));
  read_place(row, numbers, step);
  if (step.kind == kLock) step.lock = static_cast<LockMode>(read_choice(row, kLockMode, kLockModeNames));
  if (step.kind == kMultiloadAcquire || step.kind == kMultiloadApply)
    step.target_tables = static_cast<std::uint8_t>(row.integer(kTables, 1, limits::kTargetTables, 1));
}

}  // namespace ampflow::traces
