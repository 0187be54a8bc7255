#include "traces/log/calibration/cpu_levels.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ampflow::traces {
namespace {

constexpr float kNotShort = 1e12F;
constexpr int kRounds = 4;
constexpr int kWarmRounds = 2;  // from the levels of an earlier solution
constexpr int kFirstLevelSteps = 4;
constexpr int kLevelSteps = 2;             // in a round
constexpr std::uint64_t kSlotsPerRun = 8;  // on average, which bounds the cost
constexpr double kFullShare = 0.9;         // of the cores, from which some node may be short
constexpr float kClose = 0.002F;
// By Priority. Tactical and SLG work is served before the rest, which large weights come close to.
constexpr std::array<float, kPriorityNames.size()> kWeights = {4096, 128, 8, 4, 2, 1};

}  // namespace

CpuLevels::CpuLevels(Stretch& stretch, const Timeline& timeline, const LoggedSystem& system)
    : runs_(stretch.runs), timeline_(timeline), system_(system) {
  std::uint64_t gaps = 0;
  for (const Timeline::Span& span : timeline.spans) gaps += span.to - span.from;
  stride_ = static_cast<std::uint32_t>(1 + gaps / (kSlotsPerRun * runs_.size()));
  for (std::size_t instant = 0; instant < timeline.times_s.size(); instant += stride_)
    edges_s_.push_back(timeline.times_s[instant]);
  edges_s_.push_back(timeline.times_s.back());
  lengths_s_.resize(edges_s_.size() - 1);
  for (std::size_t slot = 0; slot < lengths_s_.size(); ++slot)
    lengths_s_[slot] = static_cast<float>(edges_s_[slot + 1] - edges_s_[slot]);
  levels_.assign(lengths_s_.size(), kNotShort);
  const std::span<const double> starts_s = std::span(edges_s_).first(lengths_s_.size());
  seen_from_ = std::ranges::lower_bound(starts_s, stretch.seen_from_s) - starts_s.begin();
  seen_to_ = std::ranges::lower_bound(starts_s, stretch.seen_to_s) - starts_s.begin();
}

// A step's weight on a node is split among its AMPs there.
float CpuLevels::weight_of(const Run& run) const {
  const double amps_on_node = run.scattered ? 1 : std::min<double>(run.amps, system_.amps_per_node);
  return static_cast<float>(kWeights[static_cast<int>(run.priority)] * run.shape.working_awts / amps_on_node);
}

std::uint32_t CpuLevels::slot_at(std::size_t run, double time_s) const {
  const auto first = edges_s_.begin() + timeline_.spans[run].from / stride_;
  const auto last = edges_s_.begin() + (timeline_.spans[run].to - 1) / stride_;
  return static_cast<std::uint32_t>(std::upper_bound(first + 1, last + 1, time_s) - edges_s_.begin() - 1);
}

void CpuLevels::make_tasks() {
  tasks_.clear();
  for (std::uint32_t index = 0; index < runs_.size(); ++index) {
    const Run& run = runs_[index];
    const double work_s = run.work_s();
    // Within a tick of the clock, its rate is anyone's guess.
    if (run.cpu_s <= 0 || work_s <= 1e-6) continue;
    // One step waits and then works. Several take turns at both.
    const double from_s = run.steps > 1 ? run.from_s + run.lock_s : run.to_s - work_s;
    const std::uint32_t first = slot_at(index, from_s);
    const std::uint32_t last = (timeline_.spans[index].to - 1) / stride_;
    const double cpu_s = std::min(run.cpu_s / run.spread(), work_s * run.shape.working_awts);
    const auto average = static_cast<float>(cpu_s / work_s);
    const float most = run.shape.working_awts;
    const double alone_s = run.cpu_stretch.likely * run.cpu_basis_s();
    // With none like it, the middle of what is possible. A square root is exact on every machine.
    const float likely = alone_s > 0 ? static_cast<float>(cpu_s / alone_s) : std::sqrt(average * most);
    // One that was slowed wanted more than it got, whatever the others want.
    constexpr float kAboveAverage = 0.6F;
    const auto doubt = static_cast<float>(run.cpu_stretch.doubt());
    tasks_.push_back({.run = index,
                      .first_slot = first,
                      .last_slot = last,
                      .first_s = static_cast<float>(edges_s_[first + 1] - from_s),
                      .last_s = static_cast<float>(run.to_s - std::max(from_s, edges_s_[last])),
                      .presence = static_cast<float>(work_s / (run.to_s - from_s)),
                      .weight = weight_of(run),
                      .spread = static_cast<float>(run.spread()),
                      .cpu_s = static_cast<float>(cpu_s),
                      .average = average,
                      .most = most,
                      .likely = std::min(std::max(likely, average * (1 + kAboveAverage * doubt)), most),
                      .likely_doubt = doubt,
                      .least_usual = static_cast<float>(cpu_s / (run.cpu_stretch.high * run.cpu_basis_s())),
                      .want = 0});
  }
}

// Calls visit(slot, seconds in it).
void CpuLevels::for_slots(const Task& task, const auto& visit) const {
  if (task.first_slot < task.last_slot) visit(task.first_slot, task.first_s);
  for (std::size_t slot = task.first_slot + 1; slot < task.last_slot; ++slot) visit(slot, lengths_s_[slot]);
  visit(task.last_slot, task.last_s);
}

CpuLevels::Gain CpuLevels::gain(const Task& task, float want) const {
  Gain sum{0, 0};
  for_slots(task, [&](std::size_t slot, float time_s) {
    const float offered = levels_[slot] * task.weight;
    sum.cpu_s += std::min(want, offered) * time_s;
    sum.unslowed_s += static_cast<float>(want < offered) * time_s;
  });
  return {sum.cpu_s * task.presence, sum.unslowed_s * task.presence};
}

// A task that has its average rate all the time wanted just that, and need not be fitted again.
void CpuLevels::set_aside_unslowed(const std::vector<float>& levels) {
  std::erase_if(tasks_, [&](const Task& task) {
    const float enough = std::max(task.average, task.want) / task.weight;
    const auto own = std::span(levels).subspan(task.first_slot, task.last_slot - task.first_slot + 1);
    if (std::ranges::any_of(own, [&](float level) { return level < enough; })) return false;
    const float cores = task.average * task.spread * task.presence;
    for_slots(task, [&, cores](std::size_t slot, float time_s) { set_aside_cpu_s_[slot] += cores * time_s; });
    runs_[task.run].cpu_share = 0;
    runs_[task.run].speed_hidden = false;
    return true;
  });
}

// One step of Newton's method in every slot.
void CpuLevels::fit_levels() {
  unslowed_cpu_s_ = set_aside_cpu_s_;
  std::ranges::fill(slowed_claims_s_, 0);
  for (const Task& task : tasks_) {
    const float want = task.want * task.spread * task.presence;
    const float claim = task.weight * task.spread * task.presence;
    const float enough = task.want / task.weight;
    for_slots(task, [&, enough, want, claim](std::size_t slot, float time_s) {
      const auto slowed = static_cast<float>(levels_[slot] < enough);
      unslowed_cpu_s_[slot] += (1 - slowed) * want * time_s;
      slowed_claims_s_[slot] += slowed * claim * time_s;
    });
  }
  for (std::size_t slot = 0; slot < levels_.size(); ++slot) {
    const float left_s = static_cast<float>(system_.cores) * lengths_s_[slot] - unslowed_cpu_s_[slot];
    if (slowed_claims_s_[slot] > 0) {
      levels_[slot] = std::max(left_s / slowed_claims_s_[slot], least_levels_[slot]);
    } else {
      levels_[slot] = left_s >= 0 ? kNotShort : least_levels_[slot];
    }
  }
}

// The want that gives the logged CPU, by Newton's method, and its gain.
std::pair<float, CpuLevels::Gain> CpuLevels::exact_want(const Task& task) const {
  constexpr int kStepsMax = 4;
  float want = task.average;
  Gain got = gain(task, want);
  const auto falls_short = [&] { return got.cpu_s < (1 - kClose) * task.cpu_s && got.unslowed_s > 0; };
  for (int step = 0; step < kStepsMax && falls_short(); ++step) {
    want = std::min(task.most, want + (task.cpu_s - got.cpu_s) / got.unslowed_s);
    got = gain(task, want);
  }
  return {want, got};
}

// The exact want, or that of like requests: whichever is the less surprising. The first rests on the levels,
// which are in doubt while the task is slowed. The second rests on how alike those requests are.
void CpuLevels::fit_want(Task& task) {
  constexpr float kLevelDoubt = 0.2F;
  constexpr float kSurpriseMax = 3;       // any workload has requests that are like no other
  constexpr float kUsualSurprise = 0.4F;  // of a want within a wide range of others
  constexpr float kNearly = 0.8F;
  constexpr float kVague = 0.5F;
  constexpr float kHiddenBelow = 0.2F;  // the share of its CPU that it got at full speed
  auto [want, got] = exact_want(task);
  if (const float gap = std::abs(want - task.likely) / std::min(want, task.likely); gap > kClose) {
    const Gain likely = gain(task, task.likely);
    const float slowed_share = 1 - task.likely * likely.unslowed_s / likely.cpu_s;
    const float misfit = std::abs(likely.cpu_s - std::min(got.cpu_s, task.cpu_s)) / task.cpu_s;
    const bool usual =
        task.least_usual > 0 && want > kNearly * task.least_usual && task.likely_doubt > kVague;
    const float surprise = std::min(gap / task.likely_doubt, usual ? kUsualSurprise : kSurpriseMax);
    if (misfit < kLevelDoubt * slowed_share * surprise) {
      want = task.likely;
      got = likely;
    }
  }
  task.want = want;
  runs_[task.run].speed_hidden = want * got.unslowed_s < kHiddenBelow * got.cpu_s;
  runs_[task.run].cpu_share = want > task.average ? want : 0;
}

// In each slot, the average over time of the sum of amount(task) over the tasks that are running.
std::vector<double> CpuLevels::averages(const auto& amount) const {
  std::vector<double> changes(levels_.size() + 1);
  std::vector<double> sums(levels_.size());  // at first, of the tasks that are there for part of it
  for (const Task& task : tasks_) {
    const double value = double{amount(task)} * task.spread * task.presence;
    sums[task.last_slot] += value * task.last_s;
    if (task.first_slot == task.last_slot) continue;
    sums[task.first_slot] += value * task.first_s;
    changes[task.first_slot + 1] += value;
    changes[task.last_slot] -= value;
  }
  for (std::size_t slot = 0; slot < sums.size(); ++slot) {
    changes[slot + 1] += changes[slot];
    sums[slot] = lengths_s_[slot] > 0 ? changes[slot] + sums[slot] / lengths_s_[slot] : 0;
  }
  return sums;
}

// A long run reaches into times whose other runs are not in the stretch. They are taken as typical of it.
void CpuLevels::extend_levels() {
  if (seen_from_ >= seen_to_ || seen_to_ - seen_from_ == levels_.size()) return;
  const std::span<float> all = levels_;
  std::vector<float> seen;
  for (std::size_t slot = seen_from_; slot < seen_to_; slot += 1 + (seen_to_ - seen_from_) / 1024)
    seen.push_back(all[slot]);
  const auto median = seen.begin() + std::ssize(seen) / 2;
  std::ranges::nth_element(seen, median);
  for (const std::span<float> unseen : {all.first(seen_from_), all.subspan(seen_to_)}) {
    for (float& level : unseen) level = std::min(level, *median);
  }
}

bool CpuLevels::solve() {
  for (Run& run : runs_) {
    run.cpu_share = 0;
    run.speed_hidden = false;
  }
  make_tasks();
  cores_peak_ = std::ranges::max(averages([](const Task& task) { return task.average; })) / kFullShare;
  if (cores_peak_ <= system_.cores) return false;

  const bool warm = !least_levels_.empty();
  for (std::vector<float>* by_slot : {&least_levels_, &slowed_claims_s_}) by_slot->resize(levels_.size());
  std::ranges::transform(
      averages([](const Task& task) { return task.weight; }), least_levels_.begin(),
      [&](double weight) { return static_cast<float>(system_.cores / std::max(weight, 1e-3)); });
  for (Task& task : tasks_) task.want = task.likely;
  set_aside_cpu_s_.assign(levels_.size(), 0);
  set_aside_unslowed(least_levels_);
  for (int round = 0; round < (warm ? kWarmRounds : kRounds); ++round) {
    const bool from_nothing = round == 0 && !warm;
    for (int step = 0; step < (from_nothing ? kFirstLevelSteps : kLevelSteps); ++step) fit_levels();
    extend_levels();
    if (!warm || round > 0) set_aside_unslowed(levels_);
    for (Task& task : tasks_) fit_want(task);
  }
  return true;
}

double CpuLevels::slowed_s(std::size_t run, double demand_s) const {
  const Run& given = runs_[run];
  const Timeline::Span span = timeline_.spans[run];
  if (given.cpu_s <= 0 || demand_s <= 0 || demand_s == kForever || span.from == span.to) return demand_s;
  const double speed_per_level = weight_of(given) * demand_s * given.spread() / given.cpu_s;
  double left_s = demand_s;
  double now_s = given.to_s;
  for (std::uint32_t slot = (span.to - 1) / stride_;; --slot) {
    const double speed = std::min(1.0, levels_[slot] * speed_per_level);
    const double done_s = speed * (now_s - edges_s_[slot]);
    if (done_s >= left_s || slot == span.from / stride_)
      return given.to_s - now_s + left_s / std::max(speed, 1e-9);
    left_s -= done_s;
    now_s = edges_s_[slot];
  }
}

}  // namespace ampflow::traces
