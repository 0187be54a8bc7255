#include <gtest/gtest.h>

#include <functional>
#include <nlohmann/json.hpp>

#include "replay/analysis/timeline.h"
#include "replay/report/result_json.h"
#include "tests/support/random_case.h"

namespace ampflow::test {
namespace {

// A case as a trace whose requests have ids.
class NumberedTrace final : public traces::Trace {
 public:
  explicit NumberedTrace(const Case& given) : given_(given) {}

  void settle_system(Settings& /*described*/, bool /*what_if*/) override {}
  [[nodiscard]] const traces::TraceFacts& facts() const override { return facts_; }
  [[nodiscard]] const TraceNames& names() const override { return given_.names; }
  [[nodiscard]] std::unique_ptr<RequestSource> requests(bool /*with_labels*/) override {
    return std::make_unique<Source>(given_);
  }

 private:
  struct Source final : RequestSource {
    explicit Source(const Case& given) : plain(given.requests) {}
    void read(RequestBatch& batch) override {
      plain.read(batch);
      for (Request& request : batch.requests) {
        const std::string id = "q" + std::to_string(position++);
        append_label(batch.labels, id);
        request.label_bytes = id.size() + 1;
      }
    }

    MemorySource plain;
    int position = 0;
  };

  const Case& given_;
  traces::TraceFacts facts_;
};

void expect_peaks_kept(const analysis::Timeline& timeline, const analysis::Score& score) {
  using Column = analysis::Timeline::Column;
  ASSERT_LE(timeline.columns().size(), analysis::Timeline::kColumnsMax);
  EXPECT_EQ(std::ranges::max(timeline.columns(), {}, &Column::inuse_max).inuse_max, score.inuse_max);
  EXPECT_EQ(std::ranges::max(timeline.columns(), {}, &Column::queue_max).queue_max, score.queue_max);
}

// GoogleTest's --gtest_random_seed=N tries other cases.
class Watching : public testing::TestWithParam<int> {
 protected:
  static constexpr int kSeeds = 25;

  void for_each_case(const std::function<void()>& check) {
    for (int count = 0; count < kSeeds && !HasFailure(); ++count) {
      const int seed = 1000 * GTEST_FLAG_GET(random_seed) + kSeeds * GetParam() + count;
      SCOPED_TRACE("seed " + std::to_string(seed));
      given_ = random_case(seed);
      for (auto& [name, table] : given_.settings.tables) table.move_at.reset();
      for (TestRequest& request : given_.requests) {
        for (Step& step : request.steps) step.moves_table = false;  // only traces::Work may add those
      }
      check();
    }
  }

  [[nodiscard]] analysis::Replayed replay(const analysis::ReplayOptions& options) const {
    NumberedTrace trace(given_);
    return analysis::replay_and_score(trace, given_.settings, topology_, options);
  }

 private:
  numa::Topology topology_{"numa:2 core:2 pu:1"};
  Case given_;
};

TEST_P(Watching, ChangesNoResultAndFindsTheSameOnAnyLayout) {
  int saturated = 0;
  for_each_case([&] {
    Recording unwatched;
    const analysis::Replayed blind = replay({.threads = 1, .diagnose = false, .observers = {&unwatched}});
    const analysis::Replayed plain = replay({.threads = 1});
    Recording in_pieces;
    analysis::Timeline timeline(plain.system, 0);
    const analysis::Replayed charted =
        replay({.threads = 4, .observers = {&in_pieces}, .timeline = &timeline});

    EXPECT_EQ(report::result_json(plain), report::result_json(blind));
    EXPECT_EQ(report::result_json(charted), report::result_json(blind));
    EXPECT_TRUE(in_pieces.samples == unwatched.samples && in_pieces.node_samples == unwatched.node_samples);
    EXPECT_EQ(report::diagnosis_json(charted), report::diagnosis_json(plain));
    expect_peaks_kept(timeline, blind.score);
    for (const analysis::Finding& episode : plain.diagnosis.episodes) {
      EXPECT_TRUE(episode.cause.has_value());
      EXPECT_LE(episode.awts, plain.score.inuse_max + 1e-6);
    }
    saturated += plain.diagnosis.episodes.empty() ? 0 : 1;
  });
  EXPECT_GT(saturated, kSeeds / 5);
}

TEST_P(Watching, TwoWindowsAddUpToTheWhole) {
  int parted = 0;
  for_each_case([&] {
    Recording all;
    const analysis::Score whole = replay({.observers = {&all}}).score;
    if (whole.outcome.overloaded) return;
    const Nanos middle_ns = all.requests[all.requests.size() / 2].arrival_ns;
    if (middle_ns == whole.outcome.first_arrival_ns) return;
    ++parted;
    const analysis::Replayed before = replay({.window = {.to_ns = middle_ns}});
    const analysis::Replayed after = replay({.window = {.from_ns = middle_ns}});
    EXPECT_EQ(before.score.digest + after.score.digest, whole.digest);
    EXPECT_EQ(before.score.outcome.deadlocks + after.score.outcome.deadlocks, whole.outcome.deadlocks);
    EXPECT_EQ(before.score.outcome.retries + after.score.outcome.retries, whole.outcome.retries);
    for (std::size_t amp = 0; amp < whole.amps.size(); ++amp)
      EXPECT_EQ(before.score.amps[amp].saturated_ns + after.score.amps[amp].saturated_ns,
                whole.amps[amp].saturated_ns);

    for (const analysis::Replayed* plain : {&before, &after}) {
      analysis::Timeline timeline(plain->system, 0);
      const analysis::Replayed charted = replay({.window = plain->window, .timeline = &timeline});
      EXPECT_EQ(report::result_json(charted), report::result_json(*plain));
      EXPECT_EQ(report::diagnosis_json(charted), report::diagnosis_json(*plain));
      for (const analysis::Finding& episode : plain->diagnosis.episodes)
        EXPECT_TRUE(episode.cause.has_value());
    }
  });
  EXPECT_GT(parted, kSeeds / 2);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Watching, testing::Range(0, 3));

}  // namespace
}  // namespace ampflow::test
