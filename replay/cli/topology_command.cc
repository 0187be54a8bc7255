#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "replay/cli/shared_options.h"
#include "replay/engine/layout.h"
#include "replay/engine/simd_target.h"
#include "replay/report/wording.h"
#include "replay/study/host.h"
#include "replay/study/scenario.h"

namespace ampflow::cli {

namespace {

std::string run_topology(const Options& options) {
  using report::counted;
  const study::Host host(options.host);
  const numa::Topology& topology = host.topology;
  const System system(study::Scenario(options).settle(nullptr), {});
  const std::vector<engine::Placement> placements = engine::lay_out(system, topology, options.host.threads);

  nlohmann::ordered_json workers;
  std::vector<std::vector<std::string>> rows = {{"arena", "NUMA node", "CPUs", "worker", "nodes", "AMPs"}};
  for (const engine::Placement& placement : placements) {
    const numa::Domain& domain = topology.domains()[placement.domain];
    const std::ptrdiff_t first_node = placement.nodes.data() - system.nodes.data();
    rows.push_back({fmt::to_string(placement.domain), fmt::to_string(domain.os_index), domain.cpus,
                    fmt::to_string(workers.size()),
                    fmt::format("{}-{}", first_node, first_node + std::ssize(placement.nodes) - 1),
                    fmt::format("{}-{}", placement.first_amp(), placement.end_amp() - 1)});
    workers.push_back({{"arena", placement.domain},
                       {"numa_node", domain.os_index},
                       {"cpus", domain.cpus},
                       {"first_node", first_node},
                       {"nodes", placement.nodes.size()},
                       {"first_amp", placement.first_amp()},
                       {"amps", placement.end_amp() - placement.first_amp()}});
  }
  if (options.json) {
    const nlohmann::ordered_json json = {
        {"numa_nodes", topology.domains().size()}, {"cores", topology.cores()},
        {"pinned", topology.is_this_machine()},    {"simd", host.simd},
        {"simd_targets", engine::simd_targets()},  {"workers", workers}};
    return json.dump(2) + "\n";
  }
  return fmt::format(
      "Host    {} and {}, {}\nSIMD    {} (this machine runs {})\nSystem  {} with {}\n\n{}",
      counted(topology.domains().size(), "NUMA node"), counted(topology.cores(), "core"),
      topology.is_this_machine() ? "each arena pinned to its NUMA node" : "made up, so nothing is pinned",
      host.simd, fmt::join(engine::simd_targets(), ", "), counted(system.nodes.size(), "node"),
      counted(system.amps, "AMP"), report::table(rows, 0));
}

class TopologyCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_json(list, options_);
    add_system_options(list, options_);
    add_what_if_options(list, options_);
    add_host_options(list, options_);
  }
  Answer run() override { return {run_topology(options_)}; }

 private:
  Options options_;
};

const Registered kCommand({.place = 130,
                           .name = "topology",
                           .purpose = "Show how a system's AMPs are laid out on this machine",
                           .examples = "  ampflow topology --set system.nodes=100",
                           .make = make_command<TopologyCommand>});

}  // namespace
}  // namespace ampflow::cli
