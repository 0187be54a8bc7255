#include "replay/report/spma_csv.h"

#include <algorithm>

#include "core/limits.h"
#include "core/memory_rules.h"

namespace ampflow::report {

SpmaCsv::SpmaCsv(OutputFile& file, const System& system) : csv_(file), system_(system) {
  csv_.plain(
      "TheDate,TheTime,Secs,NodeID,Vproc1,NCPUs,CPUUExec,CPUUServ,CPUIoWait,CPUIdle,DiskKB,BynetKB,AwtInuse,"
      "NodeAwtInuseMax,MemFreeKB,MemFreeMinKB,MemAlert");
  csv_.end_row();
}

void SpmaCsv::write(std::string_view stamp, std::span<const NodeSample> nodes) {
  for (int node = 0; node < std::ssize(system_.nodes); ++node) {
    const NodeSample& sample = nodes[node];
    csv_.plain(stamp);
    csv_.integer(node);
    csv_.integer(sample.amps);
    write_cpu(system_.nodes[node], sample);
    for (const Resource resource : {kDisk, kBynet}) csv_.integer(round_nanos(sample.kb(resource)));
    csv_.integer(sample.awts_inuse);
    csv_.integer(sample.awts_inuse_max);
    write_memory(system_.nodes[node], sample);
    csv_.end_row();
  }
}

// In hundredths of a second, over all of the node's CPUs.
void SpmaCsv::write_cpu(const NodeSpec& node, const NodeSample& sample) {
  const std::int64_t cores = node.capacity[kCpu] / kWholeCorePpm;
  const std::int64_t busy = round_nanos(100 * sample.cpu_s());
  const bool known = cores < limits::kCoresPerNode;
  csv_.plain(known ? fmt::to_string(cores) : "");
  csv_.integer(busy);
  csv_.plain("0,0");
  csv_.plain(known ? fmt::to_string(100 * cores * (system_.interval_ns / kSecond) - busy) : "");
}

void SpmaCsv::write_memory(const NodeSpec& node, const NodeSample& sample) {
  if (node.memory_mb == 0) return csv_.plain(",,");
  for (const int awts : {sample.awts_inuse, sample.awts_inuse_max})
    csv_.integer(round_nanos(std::max(0.0, free_memory_mb(system_, node, awts)) * kKbPerMb));
  const double least_mb = free_memory_mb(system_, node, sample.awts_inuse_max);
  const char* const warning = least_mb < kMemoryLowMb ? "low" : "";
  csv_.plain(least_mb < kMemoryCriticalMb ? "critical" : warning);
}

}  // namespace ampflow::report
