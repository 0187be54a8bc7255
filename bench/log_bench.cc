#include <benchmark/benchmark.h>
#include <csv.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <random>

#include "replay/engine/engine.h"
#include "traces/settings/system_file.h"
#include "traces/trace.h"

// Reading and calibrating a DBQL export of 40 columns, beside a bare pass of libcsv over the same file.
namespace ampflow::bench {
namespace {

constexpr int kSessions = 5'000;
constexpr double kRequestsPerS = 115;  // ten million a day
const TraceNames kNames{.workloads = {"WD-Tactical", "WD-Reports", "WD-Analysis"}};

// Look-ups, reports and analyses. In every tenth quarter of an hour they come faster by `rush`.
class Day final : public RequestSource {
 public:
  Day(std::int64_t requests, double rush) : left_(requests), rush_(rush) {}

  void read(RequestBatch& batch) override {
    batch.clear();
    for (; left_ > 0 && batch.requests.size() < traces::kBatchRows; --left_) add(batch);
  }

 private:
  void add(RequestBatch& batch) {
    const double rate = kRequestsPerS * (at_ns_ / (900 * kSecond) % 10 == 1 ? rush_ : 1);
    at_ns_ += round_nanos(exponential_(random_) / rate * kSecond);
    const std::uint32_t workload = random_() % 10 < 7 ? 0 : 1 + random_() % 3 / 2;
    const std::uint32_t steps = workload == 0 ? 1 : 1 + random_() % 7;
    const double step_s = std::array{0.02, 0.25, 0.1}[workload];
    const double cpu = std::array{0.5, 0.1, 0.8}[workload] * static_cast<double>(20 + random_() % 81) / 100;
    batch.requests.push_back(
        {.at_ns = at_ns_, .parse_ns = kMillisecond, .workload = workload, .step_count = steps});
    for (std::uint32_t step = 0; step < steps; ++step) {
      const Nanos each_ns = round_nanos(exponential_(random_) * step_s * kSecond);
      batch.steps.push_back({.each_ns = each_ns,
                             .cpu_ppm = static_cast<std::uint32_t>(cpu * kWholeCorePpm),
                             .place = static_cast<std::uint32_t>(random_()),
                             .kind = workload == 0 ? StepKind::kSingle : StepKind::kAll});
    }
  }

  std::int64_t left_;
  double rush_;
  Nanos at_ns_ = 0;
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): every run times the same export
  std::exponential_distribution<double> exponential_;
};

// Writes each request as it ends, as DBQL does.
class Export final : public Observer {
 public:
  explicit Export(const std::string& path) : file_(path) {
    file_ << "ProcID,CollectTimeStamp,QueryID,SessionID,RequestNum,UserName,AcctString,AppID,ClientID,"
             "QueryBand,WDID,"
             "WDName,StartTime,FirstStepTime,FirstRespTime,DelayTime,LockDelay,NumSteps,NumStepswPar,"
             "MaxStepsInPar,"
             "NumResultRows,TotalIOCount,AMPCPUTime,ParserCPUTime,NumOfActiveAMPs,MaxAMPCPUTime,"
             "MaxCPUAmpNumber,"
             "MinAmpCPUTime,MaxAmpIO,MinAmpIO,SpoolUsage,ErrorCode,AbortFlag,StatementType,DefaultDatabase,"
             "ReqIOKB,ReqPhysIOKB,CallNestingLevel,DataCollectAlg,QueryText\n";
  }

  [[nodiscard]] bool wants_detail() const override { return true; }
  void request_ended(const RequestResult& result, const RequestDetail& detail) override {
    const std::uint64_t session = result.position * 7919 % kSessions;
    const AmpUsage& usage = detail.usage;
    const auto ios = static_cast<std::int64_t>(usage.cpu_ns / kMillisecond) + 3;
    file_ << fmt::format(
        "30719,{0},{1},{2},{3},USER_{4},$M$APP{4},JDBC17.20,SVC,app=sales;,{5},{6},{7},{8},{9},,,{10},0,0,{"
        "11},{11},"
        "{12:.3f},0.001,{13},{14:.3f},{15},0.000,{11},0,{11},0,,Select,MART,{11},{11},0,3,"
        "\"SELECT a, b FROM mart.sale WHERE id = {1}\"\n",
        stamp(result.start_ns / (600 * kSecond) * 600 * kSecond), 307'191'204'418'650'001 + result.position,
        100'000 + session, 1 + result.position / kSessions, session % 200, 10 + result.workload,
        kNames.workloads[result.workload], stamp(result.start_ns), stamp(result.first_step_ns),
        stamp(result.end_ns), result.serial_steps, ios, to_seconds(usage.cpu_ns), usage.active_amps,
        to_seconds(usage.busiest_cpu_ns), usage.busiest_amp);
  }

 private:
  static std::string stamp(Nanos at_ns) {
    const WallClock clock(kDefaultOriginDay, at_ns);
    return fmt::format("{}.{:06}", clock.to_second(), clock.microsecond);
  }

  std::ofstream file_;
};

Settings logged_system() {
  traces::SettingChanges stated;
  for (const char* setting : {"system.nodes=2", "system.amps_per_node=8", "system.cores_per_node=40",
                              "workload.WD-Tactical.priority=tactical"})
    stated.add_assignment("--logged", setting);
  Settings settings;
  stated.apply_to(settings);
  return settings;
}

void split_with_libcsv(const std::string& path) {
  std::ifstream file(path);
  std::vector<char> chunk(std::size_t{1} << 20);
  csv_parser parser{};
  csv_init(&parser, 0);
  while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
    csv_parse(
        &parser, chunk.data(), file.gcount(), [](void*, std::size_t, void*) {}, [](int, void*) {}, nullptr);
  csv_free(&parser);
}

// As far as the calibrated requests, with their labels.
traces::Reliance import_log(const std::string& path) {
  const std::unique_ptr<traces::Trace> trace = traces::read_trace({&path, 1}, {});
  Settings settings = logged_system();
  trace->settle_system(settings, false);
  const std::unique_ptr<RequestSource> source = trace->requests(true);
  RequestBatch batch;
  do {
    source->read(batch);
  } while (!batch.requests.empty());
  return trace->facts().log->reliance;
}

double seconds_of(const auto& work) {
  const auto started = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

void log_import(benchmark::State& state, double rush) {
  const std::string path =
      std::filesystem::temp_directory_path() / fmt::format("ampflow-bench-{}.csv", getpid());
  {
    Day day(state.range(0), rush);
    Export log(path);
    const std::array<Observer*, 1> observers = {&log};
    engine::replay(System(logged_system(), kNames, kDefaultOriginDay), day, observers, numa::Topology(""),
                   {.threads = 1});
  }
  const double size_mb = static_cast<double>(std::filesystem::file_size(path)) / 1e6;
  traces::Reliance reliance;
  for ([[maybe_unused]] auto iteration : state) {
    state.counters["libcsv_MB/s"] = size_mb / seconds_of([&] { split_with_libcsv(path); });
    state.counters["import_MB/s"] = size_mb / seconds_of([&] { reliance = import_log(path); });
  }
  std::filesystem::remove(path);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["file_MB"] = size_mb;
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
  state.counters["waits_taken_out"] = reliance.awt_wait_share + reliance.cpu_wait_share;
}

BENCHMARK_CAPTURE(log_import, quiet, 1.0)->Arg(1'000'000)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(log_import, rush_hours, 1.42)
    ->Arg(1'000'000)
    ->Arg(10'000'000)
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace ampflow::bench
