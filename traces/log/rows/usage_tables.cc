#include "traces/log/rows/usage_tables.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "traces/log/rows/cells.h"

namespace ampflow::traces {
namespace {

constexpr double kFigureMax = 1e15;

Nanos period_length(const Row& row) { return row.integer(usage_column::kSecs, 0, 86'400, 600) * kSecond; }

// Returns whether it was marked already.
bool mark(std::vector<bool>& seen, std::size_t index) {
  if (index >= seen.size()) seen.resize(index + 1);
  const bool was_seen = seen[index];
  seen[index] = true;
  return was_seen;
}

// Nodes by their AMPs (0 if not known) and CPUs.
using NodeCounts = std::map<std::pair<int, int>, int>;

std::vector<std::string> settings_of(const NodeCounts& counts) {
  std::vector<std::string> settings;
  int kinds = 0;
  for (const auto& [kind, nodes] : counts) {
    const std::string section = ++kinds == 1 ? "system" : fmt::format("node_group.logged{}", kinds);
    settings.push_back(fmt::format("{}.nodes={}", section, nodes));
    if (kind.first > 0) settings.push_back(fmt::format("{}.amps_per_node={}", section, kind.first));
    if (kind.second > 0) settings.push_back(fmt::format("{}.cores_per_node={}", section, kind.second));
  }
  return settings;
}

}  // namespace

void UsageTables::read(LogTable table, ByteStream& text, const Header& header, const Spelling& spelling) {
  undated_rows_ += read_dated_rows(text, header, spelling, [&](const Row& row) {
    if (table == LogTable::kSummary) return add_summary(row);
    if (table == LogTable::kSawt) return add_sawt(row);
    if (table == LogTable::kSpma) return add_spma(row);
    add_size(row);
  });
  if (table > LogTable::kSawt || (table == LogTable::kSawt && hardware_file_.empty()))
    hardware_file_ = header.file;
  earlier_summaries_.insert(summary_hashes_.begin(), summary_hashes_.end());
  summary_hashes_.clear();
}

UsageTables::Node& UsageTables::node_of(const Row& row) {
  const std::string_view id = row.raw(usage_column::kNode);
  if (const auto known = nodes_.find(id); known != nodes_.end()) return known->second;
  if (std::ssize(nodes_) == limits::kAmps)
    row.fail(usage_column::kNode, "more nodes than a system can have", "export the tables of one system");
  return nodes_.emplace(id, Node{.number = nodes_.size()}).first->second;
}

// Counts the row on its day. Nodes may stamp one period a second or two apart.
Nanos UsageTables::count_period_end(const Row& row) {
  for (const int column : {usage_column::kDate, usage_column::kTime}) {
    if (!row.has(column))
      row.fail(column, "the period has no date or time", "remove the row, or export it again");
  }
  const std::optional<Nanos> midnight_ns = row.if_date(usage_column::kDate);
  if (!midnight_ns) throw StrayDate{usage_column::kDate};
  ++rows_by_midnight_[*midnight_ns];
  const Nanos end_ns = *midnight_ns + row.time_of_day(usage_column::kTime);
  const Nanos length_ns = period_length(row);
  const Nanos grain_ns = length_ns >= 60 * kSecond && length_ns % (10 * kSecond) == 0 ? 10 * kSecond : 1;
  return (end_ns + grain_ns / 2) / grain_ns * grain_ns;
}

void UsageTables::add_size(const Row& row) {
  using namespace system_column;
  if (!row.has(kNodes) || !row.has(kAmps) || !row.has(kCpus)) return;  // ResUsage was not being logged
  const auto nodes = static_cast<int>(row.integer(kNodes, 1, limits::kAmps));
  size_ = {nodes, static_cast<int>(row.integer(kAmps, nodes, limits::kAmps)),
           static_cast<int>(row.integer(kCpus, 1, limits::kCoresPerNode))};
}

void UsageTables::add_summary(const Row& row) {
  using namespace summary_column;
  if (!row.has(kStartTime) && !row.has(kCollectTime))
    row.fail(kCollectTime, "the summary has no time", "export CollectTimeStamp or StartTime with it");
  // It is written when its ten minutes are over.
  const Nanos from_ns = row.has(kStartTime) ? timestamp_of(row, kStartTime).local_ns
                                            : timestamp_of(row, kCollectTime).local_ns - kSummaryPeriodNs;
  ++rows_by_midnight_[from_ns / kDay * kDay];
  const Summary more{row.number(kCount, kFigureMax), row.number(kSeconds, kFigureMax),
                     row.number(kCpuTime, kFigureMax)};
  const std::string key =
      fmt::format("{} {} {} {} {}", from_ns, row.raw(kSessionId), more.requests, more.elapsed_s, more.cpu_s);
  if (earlier_summaries_.contains(summary_hashes_.emplace_back(XXH3_64bits(key.data(), key.size())))) {
    ++repeated_rows;
    return;
  }
  if (more.requests < 1) return;
  constexpr Nanos kGrainNs = 60 * kSecond;
  Summary& sum = summaries[{from_ns / kGrainNs * kGrainNs,
                            likely_amps(round_nanos(more.cpu_s / more.requests * kSecond))}];
  sum.requests += more.requests;
  sum.elapsed_s += more.elapsed_s;
  sum.cpu_s += more.cpu_s;
}

void UsageTables::add_sawt(const Row& row) {
  using namespace sawt_column;
  AwtPeriod& period = awt_periods_[count_period_end(row)];
  // In summary mode a row is a whole node's, with no AMP's number.
  if (const auto amp = static_cast<int>(row.integer(kAmp, -1, 0xFFFF, -1)); amp >= 0) {
    if (mark(period.amps_seen, amp)) {
      ++repeated_rows;
      return;
    }
    if (row.has(usage_column::kNode)) node_of(row).amps_seen.insert(amp);
  }
  const auto samples = static_cast<double>(std::max<std::int64_t>(1, row.integer(kIntervals, 0, 1'000'000)));
  const auto level = [&](int column) { return row.number(column, kFigureMax) / samples; };
  const double new_work = level(kInuse00) + level(kInuse08);
  const double all = new_work + level(kInuse01) + level(kInuse02) + level(kInuse09) + level(kInuse10);
  new_work_inuse_ += new_work;
  all_inuse_ += all;
  awt_limit_ = std::max(awt_limit_, static_cast<int>(row.integer(kLimit, 0, 1'000'000)));

  LoggedAwtPeriod& figures = period.figures;
  ++period.rows;
  figures.length_ns = std::max(figures.length_ns, period_length(row));
  figures.inuse_max = std::max(figures.inuse_max, row.number(kInuseMax, kFigureMax));
  figures.inuse_mean += all;
  figures.queued_max = std::max(figures.queued_max, level(kQueued));
  figures.flow_control_count += row.number(kFlowControlCount, kFigureMax);
  figures.flow_control_s = std::max(figures.flow_control_s, row.number(kFlowControlMs, kFigureMax) / 1000);
}

void UsageTables::add_spma(const Row& row) {
  using namespace spma_column;
  Node& node = node_of(row);
  node.cpus = std::max(node.cpus, static_cast<int>(row.integer(kCpus, 0, limits::kCoresPerNode)));
  if (row.has(kVprocs)) {
    const bool of_amps = !row.has(kVprocType) || mentions(row.raw(kVprocType), "amp");
    const auto amps = static_cast<int>(of_amps ? row.integer(kVprocs, 0, limits::kAmps) : 0);
    node.amps = std::max(node.amps.value_or(0), amps);
    if (amps == 0) return;  // a standby node, or one of parsing engines
  }
  if (!row.has(kExecCs)) return;
  CpuPeriod& period = cpu_periods[count_period_end(row)];
  if (mark(period.nodes_seen, node.number)) {
    ++repeated_rows;
    return;
  }
  const double service_s = row.number(kServiceCs, kFigureMax) / 100;
  period.length_ns = std::max(period.length_ns, period_length(row));
  period.busy_s += row.number(kExecCs, kFigureMax) / 100 + service_s;
  period.service_s += service_s;
}

std::uint64_t UsageTables::count_stray_rows(const LoggedDays& days) const {
  std::uint64_t strays = undated_rows_;
  for (const auto& [midnight_ns, rows] : rows_by_midnight_) strays += days.is_stray(midnight_ns) ? rows : 0;
  return strays;
}

std::vector<std::string> UsageTables::hardware() const {
  const bool from_sawt =
      std::ranges::any_of(nodes_, [](const auto& node) { return !node.second.amps_seen.empty(); });
  NodeCounts counts;
  int nodes = 0;
  int amps = 0;
  int cpus = 0;
  bool whole = true;
  for (const auto& [id, node] : nodes_) {
    const int own_amps = node.amps.value_or(static_cast<int>(node.amps_seen.size()));
    if (own_amps == 0 && (node.amps || from_sawt)) continue;
    ++counts[{own_amps, node.cpus}];
    ++nodes;
    amps += own_amps;
    cpus += node.cpus;
    whole = whole && own_amps > 0 && node.cpus > 0;
  }
  if (size_ && (!whole || amps != size_->amps)) {
    const int larger_nodes = size_->amps % size_->nodes;
    counts = {{{size_->amps / size_->nodes, size_->cpus}, size_->nodes - larger_nodes}};
    if (larger_nodes > 0) counts[{size_->amps / size_->nodes + 1, size_->cpus}] = larger_nodes;
  } else if (amps == 0 && nodes > 0) {
    counts = {{{0, cpus / nodes}, nodes}};  // the log's AMPs will be spread evenly
  }
  return settings_of(counts);
}

std::optional<double> UsageTables::awts_per_request() const {
  constexpr double kSamplesMin = 20;
  if (new_work_inuse_ < kSamplesMin) return std::nullopt;
  return static_cast<double>(round_nanos(100 * all_inuse_ / new_work_inuse_)) / 100;
}

std::vector<LoggedAwtPeriod> UsageTables::awt_periods(const CoveredTime& covered, Nanos origin_ns) const {
  std::vector<LoggedAwtPeriod> periods;
  for (const auto& [end_ns, period] : awt_periods_) {
    if (covered.clip({end_ns - std::max(period.figures.length_ns, kSecond), end_ns}).length_ns() == 0)
      continue;
    LoggedAwtPeriod& figures = periods.emplace_back(period.figures);
    figures.end_ns = end_ns - origin_ns;
    figures.inuse_mean /= period.rows;
  }
  return periods;
}

void UsageTables::note_gaps(const CoveredTime& covered, std::vector<std::string>& notes) const {
  constexpr double kEnough = 0.8;
  const auto note = [&](std::string_view table, const auto& periods, const auto& length_of) {
    WideNanos known_ns = 0;
    for (const auto& [end_ns, period] : periods)
      known_ns += covered.clip({end_ns - length_of(period), end_ns}).length_ns();
    const double share = to_seconds(known_ns) / to_seconds(covered.length_ns());
    if (periods.empty() || share >= kEnough) return;
    notes.push_back(fmt::format(
        "{} covers {:.0f}% of the log's time, and says nothing of the rest. Export the same period of both, "
        "in one time zone.",
        table, 100 * share));
  };
  note("ResUsageSPMA", cpu_periods, [](const CpuPeriod& period) { return period.length_ns; });
  note("ResUsageSAWT", awt_periods_, [](const AwtPeriod& period) { return period.figures.length_ns; });
}

}  // namespace ampflow::traces
