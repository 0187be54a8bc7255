#include "replay/report/sawt_csv.h"

namespace ampflow::report {

SawtCsv::SawtCsv(OutputFile& file, const System& system)
    : csv_(file), system_(system), flow_control_left_ns_(system.amps) {
  csv_.plain(
      "TheDate,TheTime,Secs,NodeID,VprId,CollectIntervals,MailBoxDepth,FlowControlled,FlowCtlCnt,FlowCtlTime,"
      "InuseMax,Available,AvailableMin,AWTLimit");
  for (const std::string_view column : {"WorkTypeInuse", "WorkTypeMax"}) {
    for (int number = 0; number < kWorkTypeNumbers; ++number)
      csv_.plain(fmt::format("{}{:02}", column, number));
  }
  csv_.end_row();
}

void SawtCsv::write(std::string_view stamp, std::span<const AmpSample> amps) {
  for (int node = 0; node < std::ssize(system_.nodes); ++node) {
    const NodeSpec& spec = system_.nodes[node];
    for (int amp = spec.first_amp; amp < spec.first_amp + spec.amps; ++amp) {
      csv_.plain(stamp);
      csv_.integer(node);
      write_sample(amp, amps[amp]);
      csv_.end_row();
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
