#include "replay/report/period_tables.h"

#include <algorithm>
#include <utility>

#include "core/input_error.h"
#include "core/limits.h"
#include "replay/analysis/timeline.h"

namespace ampflow::report {

PeriodTables::PeriodTables(OutputFile& sawt, OutputFile& spma, const System& system, std::int64_t origin_day,
                           Nanos span_ns)
    : system_(system), origin_day_(origin_day), sawt_(sawt, system), spma_(spma, system) {
  check_rows(span_ns / system.interval_ns);
}

void PeriodTables::check_rows(std::int64_t periods) const {
  if (periods * system_.amps <= limits::kSawtRows) return;
  throw InputError({.where = "--out",
                    .what = fmt::format("sawt.csv would have {} rows or more, and the limit is {}",
                                        periods * system_.amps, limits::kSawtRows),
                    .fix = "raise replay.interval_s, or choose a part of the replay with --from and --to"});
}

void PeriodTables::period_ended(const Period& period) {
  const Nanos length_ns = period.repeats * system_.interval_ns;
  idle_ns_ = analysis::is_idle(period) ? idle_ns_ + length_ns : 0;
  if (idle_ns_ > kIdleMaxNs) {
    left_out_ns_ += length_ns;
    return;
  }
  check_rows(written_periods_ + held_periods_ + period.repeats);
  if (!continues_last_run(period)) {
    if (!is_worth_holding()) write_held();
    held_.push_back({period.start_ns,
                     0,
                     {period.amps.begin(), period.amps.end()},
                     {period.nodes.begin(), period.nodes.end()}});
  }
  held_.back().periods += period.repeats;
  held_periods_ += period.repeats;
}

bool PeriodTables::continues_last_run(const Period& period) const {
  if (held_.empty()) return false;
  const Run& run = held_.back();
  return period.start_ns == run.start_ns + run.periods * system_.interval_ns &&
         std::ranges::equal(period.nodes, run.nodes) && std::ranges::equal(period.amps, run.amps);
}

bool PeriodTables::is_worth_holding() const {
  constexpr std::int64_t kMeanPeriodsMin = 64;
  constexpr std::int64_t kSamplesMax = 1'000'000;
  return held_periods_ >= kMeanPeriodsMin * std::ssize(held_) &&
         std::ssize(held_) * system_.amps < kSamplesMax;
}

void PeriodTables::write_held() {
  for (const Run& run : held_) {
    for (std::int64_t count = 1; count <= run.periods; ++count) {
      const WallClock end(origin_day_, run.start_ns + count * system_.interval_ns);
      const std::string stamp = fmt::format("{},{:02}{:02}{:02},{}", end.date(), end.hour, end.minute,
                                            end.second, system_.interval_ns / kSecond);
      sawt_.write(stamp, run.amps);
      spma_.write(stamp, run.nodes);
    }
  }
  held_.clear();
  written_periods_ += std::exchange(held_periods_, 0);
}

void PeriodTables::finish() {
  write_held();
  sawt_.finish();
  spma_.finish();
}

}  // namespace ampflow::report
