#include "replay/report/sawt_csv.h"

#include "core/input_error.h"
#include "core/limits.h"

namespace ampflow::report {

std::string resusage_stamp(std::int64_t origin_day, Nanos end_ns, Nanos interval_ns) {
  const WallClock end(origin_day, end_ns);
  return fmt::format("{},{:02}{:02}{:02},{}", end.date(), end.hour, end.minute, end.second,
                     interval_ns / kSecond);
}

SawtCsv::SawtCsv(OutputFile& file, const System& system, std::int64_t origin_day, Nanos span_ns)
    : csv_(file), system_(system), origin_day_(origin_day), flow_control_left_ns_(system.amps) {
  check_rows(span_ns / system.interval_ns);
  csv_.plain(
      "TheDate,TheTime,Secs,NodeID,VprId,CollectIntervals,MailBoxDepth,FlowControlled,FlowCtlCnt,FlowCtlTime,"
      "InuseMax,"
      "Available,AvailableMin,AWTLimit");
  for (const std::string_view column : {"WorkTypeInuse", "WorkTypeMax"}) {
    for (int number = 0; number < kWorkTypeNumbers; ++number)
      csv_.plain(fmt::format("{}{:02}", column, number));
  }
  csv_.end_row();
}

void SawtCsv::check_rows(std::int64_t periods) const {
  if (periods * system_.amps <= limits::kSawtRows) return;
  throw InputError({.where = "--out",
                    .what = fmt::format("sawt.csv would have {} rows or more, and the limit is {}",
                                        periods * system_.amps, limits::kSawtRows),
                    .fix = "raise replay.interval_s, or look for a stray date in the input"});
}

void SawtCsv::period_ended(const Period& period) {
  check_rows(periods_ += period.repeats);
  for (std::int64_t repeat = 1; repeat <= period.repeats; ++repeat) {
    const std::string stamp =
        resusage_stamp(origin_day_, period.start_ns + repeat * system_.interval_ns, system_.interval_ns);
    for (int node = 0; node < std::ssize(system_.nodes); ++node) {
      const NodeSpec& spec = system_.nodes[node];
      for (int amp = spec.first_amp; amp < spec.first_amp + spec.amps; ++amp) {
        csv_.plain(stamp);
        csv_.integer(node);
        write_sample(amp, period.amps[amp]);
        csv_.end_row();
      }
    }
  }
}

void SawtCsv::write_sample(int amp, const AmpSample& sample) {
  Nanos& left_ns = flow_control_left_ns_[amp] += sample.flow_control_ns;
  const std::int64_t flow_control_ms = left_ns / kMillisecond;
  left_ns %= kMillisecond;
  for (const std::int64_t value : std::to_array<std::int64_t>(
           {amp, 1, sample.queued, sample.flow_controlled ? 1 : 0, sample.flow_control_entries,
            flow_control_ms, sample.inuse_max, sample.available, sample.available_min, system_.awt.total})) {
    csv_.integer(value);
  }
  for (const auto& by_type : {sample.inuse, sample.type_max}) {
    for (int type = 0; type < kWorkTypes; ++type) {
      csv_.integer(by_type[type]);
      const int next_number = type + 1 < kWorkTypes ? kWorkTypeNumber[type + 1] : kWorkTypeNumbers;
      const int unused = next_number - kWorkTypeNumber[type] - 1;
      if (unused > 0) csv_.plain(std::string_view("0,0,0,0,0").substr(0, 2 * unused - 1));
    }
  }
}

}  // namespace ampflow::report
