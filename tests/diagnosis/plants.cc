#include "tests/diagnosis/plants.h"

#include <fmt/format.h>

#include <utility>

#include "tests/support/dice.h"

namespace ampflow::test {
namespace {

struct Row {
  std::string kind = "all";
  double each_s = 0;
  double total_s = 0;
  double hot_s = 0;
  double cpu = 0;
  std::string amp{};
  std::string key{};
  std::string table{};
  std::string lock{};
  double io_mb = 0;
  double bynet_mb = 0;
  std::string stream = ",,,";  // rows, sessions, pack, keys
};

// One system and one start for all plants of a seed.
class Garden {
 public:
  explicit Garden(std::uint64_t seed) : dice_(seed) {}

  std::vector<Planted> grow() && {
    concurrency();
    cpu();
    skew();
    locks();
    loads();
    failures();
    return std::move(plants_);
  }

 private:
  static constexpr int kCores = 16;

  double about(double value) { return value * (0.8 + dice_.between(0, 400) / 1000.0); }
  [[nodiscard]] int amps() const { return nodes_ * amps_per_node_; }
  int any_amp() { return dice_.between(0, amps() - 1); }
  // The share of a core with which `tasks` on each AMP fill the nodes.
  [[nodiscard]] double filling(double tasks) const { return kCores / tasks / amps_per_node_; }

  void add(const std::string& id, const std::string& workload, double at_s, const std::vector<Row>& steps) {
    for (const Row& row : steps) {
      rows_ += fmt::format(
          "{},{:.6f},{},{}_user,{}_app,{},{:.6f},{:.6f},{:.6f},{:.6f},{},{},{},{},{},{},{}\n", id,
          start_s_ + at_s, workload, workload, workload, row.kind, row.each_s, row.total_s, row.hot_s,
          row.cpu, row.amp, row.key, row.table, row.lock, row.io_mb, row.bynet_mb, row.stream);
    }
  }

  // `count` requests, spread over `span_s`.
  void flow(const std::string& workload, int count, double from_s, double span_s, std::vector<Row> steps,
            bool on_any_amp = false) {
    const double each_s = steps.back().each_s;
    for (int index = 0; index < count; ++index) {
      steps.back().each_s = about(each_s);
      if (on_any_amp) steps.back().amp = std::to_string(any_amp());
      add(fmt::format("{}{}", workload, ++requests_), workload, from_s + span_s * index / count, steps);
    }
  }

  void plant(Planted planted) {
    flow("reports", 100, -50, 400, {{.kind = "redistribute", .each_s = 8, .hot_s = 1, .cpu = filling(40)}},
         true);
    flow("web", 200, -50, 400, {{.kind = "single", .each_s = 0.1, .cpu = 0.2}}, true);
    planted.trace =
        "request,at_s,workload,user,app,kind,each_s,total_s,hot_s,cpu,amp,key,table,lock,io_mb,bynet_mb,rows,"
        "sessions,pack,keys\n" +
        std::exchange(rows_, "");
    planted.settings = fmt::format(
        "--logged system.nodes={} --logged system.amps_per_node={} --logged system.cores_per_node={} {}",
        nodes_, amps_per_node_, kCores, planted.settings);
    plants_.push_back(std::move(planted));
  }
  void plant(const std::string& name, const std::string& cause, const std::string& settings = "",
             const std::string& request = "", const std::string& evidence = "") {
    plant({name, cause, "", settings, request, evidence});
  }

  void concurrency() {
    flow("guilty", 120, 0, 0, {{.each_s = 20}});
    plant("a burst", "concurrency");
    flow("guilty", 300, 0, 100, {{.kind = "redistribute", .each_s = 15, .hot_s = 1, .cpu = filling(90)}},
         true);
    plant("steady redistributions", "concurrency");
    flow("guilty", 130 * amps(), 0, 60, {{.kind = "single", .each_s = 30}}, true);
    plant("single-AMP requests on all AMPs", "concurrency");
    // They wait far longer than the guilty, and hold next to nothing.
    flow("guilty", 52, 0, 1, {{.each_s = 100}});
    flow("victims", 500, 5, 50, {{.each_s = 0.05}});
    plant("a few long requests before many short ones", "concurrency");
    flow("guilty", 120, 0, 5, {{.each_s = 20}});
    flow("loads", 5, 0, 0, {{.kind = "fastload_load", .each_s = 200}});
    plant("a burst beside FastLoads", "concurrency");
    flow("guilty", 120, 0, 5, {{.each_s = 20}});
    plant("a burst long after a failure", "concurrency", fault("amp=1", -45, -40));
  }

  void cpu() {
    const std::string evidence = R"({"resource": "cpu"})";
    flow("guilty", 200, 0, 100, {{.each_s = 8, .cpu = filling(8)}});
    plant("scans", "cpu", "", "", evidence);
    flow("guilty", 150, 0, 100, {{.kind = "redistribute", .each_s = 6, .cpu = filling(5)}});
    plant("redistributions", "cpu", "", "", evidence);
    flow("guilty", 5, 0, 0, {{.each_s = 120, .cpu = filling(5.2)}});
    flow("victims", 150, 0, 100, {{.each_s = 4, .cpu = filling(30)}});
    plant("a few tactical hogs", "cpu", "--set workload.guilty.priority=tactical", "", evidence);
    flow("guilty", 200, 0, 100, {{.each_s = 5, .io_mb = 1000.0 * nodes_}});
    plant("full disks", "cpu", "--set system.disk_mb_per_s=800", "", R"({"resource": "disk"})");
  }

  void skew() {
    const std::string amp = std::to_string(hot_amp_);
    const std::string evidence = fmt::format(R"({{"amp": {}}})", amp);
    flow("guilty", 200, 0, 100, {{.each_s = 1, .hot_s = 40, .cpu = 0.02, .amp = amp}});
    plant("a hot AMP", "skew", "", "", evidence);
    flow("guilty", 90, 0, 0, {{.each_s = 3, .hot_s = 60, .amp = amp}});
    plant("a hot AMP in a burst that fills the others too", "skew", "", "", evidence);
    flow("guilty", 150, 0, 100, {{.kind = "redistribute", .each_s = 2, .hot_s = 40, .amp = amp}});
    plant("receivers that wait for a hot sender", "skew", "", "", evidence);
    flow("guilty", 400, 0, 60, {{.kind = "single", .each_s = 5, .cpu = 1, .amp = amp}});
    plant("lookups that use up one AMP and its node", "skew", "", "", evidence);
    flow("guilty", 900, 0, 30, {{.kind = "dml", .each_s = 2, .amp = amp, .table = "orders"}});
    plant("writes to one AMP", "skew", "", "", evidence);

    std::string rows;
    for (int one = 0; one < amps(); ++one) rows += one == hot_amp_ ? fmt::format("{},", amps()) : "1,";
    flow("guilty", 200, 0, 100, {{.total_s = 80, .table = "sales"}});
    plant("an uneven table", "skew", fmt::format("--logged 'table.sales.amp_rows=[{}]'", rows), "",
          fmt::format(R"({{"amp": {}, "table": "sales"}})", amp));
  }

  void locks() {
    const std::string evidence = R"({"table": "sales"})";
    const auto lock = [](const std::string& mode) {
      return Row{.kind = "lock", .table = "sales", .lock = mode};
    };
    const Row write{.kind = "dml", .each_s = 0.01, .key = "7", .table = "sales"};
    add("blocker", "guilty", 0, {lock("write"), {.each_s = 120}});
    flow("victims", 100, 1, 60, {lock("read"), {.each_s = 0.2}});
    plant("readers behind a writer", "locks", "", "blocker", evidence);
    add("blocker", "guilty", 0, {lock("read"), {.each_s = 120}});
    add("between", "victims", 1, {lock("write"), {.each_s = 0.1}});
    flow("victims", 100, 2, 60, {lock("read"), {.each_s = 0.2}});
    // Later the writer does block them: it gets its lock, and no AWT to go on with.
    plant("readers behind a writer behind a reader", "locks", fmt::format("--to {}", start_s_ + 100),
          "blocker", evidence);
    add("blocker", "guilty", 0, {write, {.kind = "single", .each_s = 120, .key = "8"}});
    flow("victims", 100, 1, 60, {write});
    plant("writes behind an open transaction", "locks", "", "blocker", evidence);
    add("blocker", "guilty", 0,
        {{.kind = "stream", .each_s = 0.01, .table = "sales", .stream = "3000,100,1,1"}});
    plant("TPump on one key", "locks", "", "blocker", R"({"table": "sales", "stream": true})");
  }

  void loads() {
    flow("guilty", 15, 0, 10, {{.kind = "fastload_load", .each_s = 200}});
    flow("victims", 200, 10, 100, {{.kind = "redistribute", .each_s = 7}});
    plant("FastLoads", "loads", "--set utilities.max_load_tasks=15");
    flow("guilty", 15, 0, 10, {{.kind = "multiload_acquire", .each_s = 200}});
    flow("victims", 200, 10, 100, {{.each_s = 17}});
    plant("MultiLoads", "loads", "--set utilities.max_load_tasks=15");
    flow("guilty", 5, 0, 10, {{.kind = "fastload_load", .each_s = 200}});
    flow("victims", 24, 10, 10, {{.kind = "redistribute", .each_s = 35}});
    plant("as many FastLoads as the default allows, on a full system", "loads");
    flow("guilty", 28, 0, 10, {{.kind = "fastexport_select", .each_s = 100}});
    plant("FastExports", "loads", "--set utilities.max_load_tasks=30 --set utilities.max_load_awt=48");
  }

  [[nodiscard]] std::string fault(const std::string& part, double from_s, double until_s) const {
    return fmt::format("--set fault.{} --set fault.from_s={} --set fault.until_s={}", part, start_s_ + from_s,
                       start_s_ + until_s);
  }

  void failures() {
    const auto evidence = [](const std::string& part) { return fmt::format(R"({{"fault": {{{}}}}})", part); };
    const std::string amp = fmt::format("amp={}", hot_amp_);
    flow("steady", 300, 0, 300, {{.each_s = 32}});
    plant("an AMP down", "failure", fault(amp, 60, 200), "", evidence(fmt::format(R"("amp": {})", hot_amp_)));
    flow("steady", 300, 0, 300, {{.kind = "redistribute", .each_s = 22}});
    plant("receivers that wait for an AMP's stand-in", "failure", fault(amp, 60, 280), "",
          evidence(fmt::format(R"("amp": {})", hot_amp_)));
    flow("steady", 900, 0, 900, {{.each_s = 35}});
    plant("the backlog of a restart", "failure",
          fault("node=1", 100, 9000) + " --set system.hot_standby=1 --set system.restart_s=120", "",
          evidence(R"("node": 1)"));
    flow("steady", 600, 0, 600, {{.each_s = 20, .cpu = filling(26)}});
    plant("a node's AMPs on its neighbour", "failure",
          fault("node=0", 100, 9000) + " --set system.clique_size=2 --set system.restart_s=1", "",
          evidence(R"("node": 0)"));
    flow("steady", 300, 0, 300, {{.each_s = 10, .bynet_mb = 80.0 * nodes_}});
    plant("a BYNET down", "failure", fault("bynet=true", 50, 280) + " --set system.bynet_mb_per_s=100", "",
          evidence(R"("bynet": true)"));
  }

  Dice dice_;
  int nodes_ = dice_.pick({2, 2, 4, 6, 8, 30});
  int amps_per_node_ = dice_.between(5, 16);
  int hot_amp_ = any_amp();
  double start_s_ = dice_.between(100, 5000);
  int requests_ = 0;
  std::string rows_;
  std::vector<Planted> plants_;
};

}  // namespace

std::vector<Planted> plant_causes(std::uint64_t seed) { return Garden(seed).grow(); }

}  // namespace ampflow::test
