#include "replay/report/requests_csv.h"

#include <algorithm>
#include <utility>

namespace ampflow::report {

RequestsCsv::RequestsCsv(OutputFile& file, const TraceNames& names, std::int64_t origin_day)
    : csv_(file), names_(names), origin_day_(origin_day) {
  csv_.plain(
      "QueryID,SessionID,UserName,AppID,QueryBand,WDName,Status,StartTime,FirstStepTime,FirstRespTime,"
      "ResponseTime,SessionWaitTime,DelayTime,AWTWaitTime,FlowCtlWaitTime,LockWaitTime,NumOfActiveAMPs,"
      "AMPCPUTime,MaxAMPCPUTime,ReqAWTTime,MaxReqAWTTime,MinReqAWTTime,MaxReqAWTTimeAmpNum,OutageWaitTime,"
      "NumSteps,MaxCPUAmpNumber");
  csv_.end_row();
}

void RequestsCsv::request_ended(const RequestResult& result, const RequestDetail& detail) {
  auto labels = split_labels(detail.labels);
  const fmt::format_int number(result.position + 1);
  if (labels[kQueryIdLabel].empty()) labels[kQueryIdLabel] = {number.data(), number.size()};
  const std::string pack_id = result.pack > 0 ? fmt::format("{}#{}", labels[kQueryIdLabel], result.pack) : "";
  if (result.pack > 0) labels[kQueryIdLabel] = pack_id;
  for (const std::string_view label : std::span(labels).first(kAccountLabel)) csv_.text(label);
  csv_.text(names_.workloads[result.workload]);
  csv_.plain(kStatusNames[static_cast<std::size_t>(result.status)]);
  for (const Nanos at_ns : {result.start_ns, result.first_step_ns, result.end_ns}) timestamp(at_ns);
  for (const Nanos time_ns : {result.response_ns(), result.start_ns - result.arrival_ns, result.delay_ns,
                              result.waits.awt_ns, result.waits.flow_control_ns, result.waits.lock_ns}) {
    csv_.seconds(time_ns);
  }
  csv_.integer(detail.usage.active_amps);
  csv_.seconds(detail.usage.cpu_ns);
  csv_.seconds(detail.usage.busiest_cpu_ns);
  csv_.seconds(result.holds.sum_ns);
  if (result.holds.count == 0) {
    csv_.plain("0,0,");
  } else {
    csv_.seconds(result.holds.longest_ns);
    csv_.seconds(result.holds.shortest_ns);
    csv_.integer(detail.usage.longest_held_amp);
  }
  csv_.seconds(result.waits.outage_ns);
  csv_.integer(result.serial_steps);
  csv_.plain(detail.usage.active_amps > 0 ? fmt::format_int(detail.usage.busiest_amp).c_str() : "");
  csv_.end_row();
}

void RequestsCsv::timestamp(Nanos at_ns) {
  constexpr int kDigits = 6;
  if (std::exchange(stamp_second_, at_ns / kSecond) != at_ns / kSecond) {
    stamp_ = WallClock(origin_day_, at_ns).to_second() + ".000000";
  }
  const fmt::format_int padded((kSecond + at_ns % kSecond) / kMicrosecond);
  std::copy_n(padded.data() + 1, kDigits, stamp_.end() - kDigits);
  csv_.plain(stamp_);
}

}  // namespace ampflow::report
