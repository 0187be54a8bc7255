#include "replay/analysis/scored_replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "core/input_error.h"
#include "replay/analysis/relay.h"
#include "replay/engine/engine.h"
#include "traces/log/two_awts.h"
#include "traces/work/work.h"

namespace ampflow::analysis {

Replayed replay_and_score(traces::Trace& trace, const Settings& settings, const numa::Topology& topology,
                          const ReplayOptions& options) {
  const traces::Work work(trace, settings);
  const std::int64_t origin_day = trace.facts().origin_day;
  Replayed replayed{work.names(), System(settings, work.names(), origin_day), origin_day, options.window};
  System& system = replayed.system;
  if (options.diagnose) system.looks_from_ns = options.window.from_ns;

  Scorecard scorecard(system, replayed.names, options.with_labels);
  std::vector<Observer*> observers = options.observers;
  observers.push_back(&scorecard);
  const bool with_labels = std::ranges::any_of(observers, &Observer::wants_labels);
  Relay relay(system, options.window, observers, options.timeline);
  const bool is_relayed = !options.window.is_whole() || options.timeline != nullptr;

  std::unique_ptr<RequestSource> requests = work.requests(with_labels);
  if (options.two_awts) requests = traces::with_two_awts(std::move(requests));
  const engine::Run run =
      engine::replay(system, *requests, is_relayed ? std::vector<Observer*>{&relay} : observers, topology,
                     {.threads = options.threads, .pinned = options.pinned});
  const Outcome outcome = relay.finish(run.outcome);
  if (!options.window.is_whole() && outcome.arrived == 0) {
    throw InputError({.where = "--from and --to",
                      .what = "no request arrives in that time, so nothing would be scored",
                      .fix = fmt::format("the input starts at {}; a time with no date is on that day",
                                         WallClock(origin_day, run.outcome.first_arrival_ns).to_second())});
  }
  replayed.score = std::move(scorecard).finish(outcome);
  replayed.threads_used = run.threads_used;
  replayed.phases = run.phases;

  const Saturation& saturation = replayed.score.saturation;
  const bool lacks_labels = options.diagnose && !with_labels && saturation.episode_count > 0;
  const std::unique_ptr<RequestSource> labelled = lacks_labels ? work.requests(true) : nullptr;
  replayed.diagnosis = diagnose(saturation, system, replayed.names, labelled.get());
  return replayed;
}

}  // namespace ampflow::analysis
