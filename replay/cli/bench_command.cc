#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/cli/shared_options.h"
#include "replay/report/progress_bar.h"
#include "replay/study/host.h"
#include "replay/suite/scores.h"

namespace ampflow::cli {
namespace {

// All of them if none is named.
std::vector<suite::Shape> named_shapes(const std::vector<std::string>& names) {
  std::vector<suite::Shape> named;
  std::vector<std::string_view> known;
  for (const suite::Shape& shape : suite::shapes()) {
    known.push_back(shape.name);
    if (names.empty() || std::ranges::count(names, shape.name) > 0) named.push_back(shape);
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) > 0) continue;
    throw InputError({.where = "--shape",
                      .what = "the suite has no such shape",
                      .found = excerpt(name),
                      .fix = fmt::format("use {}", fmt::join(known, ", "))});
  }
  return named;
}

class BenchCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    constexpr double kBudgetMaxS = 3600;
    list.add({"--seconds", "S",
              "Repeat the suite for about this long, and at least three times; the default is 30"},
             budget_s_, 0, kBudgetMaxS);
    list.add({"--shape", "NAME", "Run only this shape; may be repeated"}, shapes_);
    add_json(list, options_);
    add_host_options(list, options_);
  }

  Answer run() override {
    const study::Host host(options_.host);
    const suite::Plan plan{named_shapes(shapes_),
                           options_.host.threads > 0 ? options_.host.threads : host.topology.cores(),
                           budget_s_};
    report::ProgressBar bar;
    const suite::Scores scores{
        AMPFLOW_VERSION, host.simd, host.topology,
        suite::run_suite(plan, host.topology, [&](double done) { bar.show("Timing", done); })};
    return {options_.json ? scores.json() : scores.text()};
  }

 private:
  Options options_;
  std::vector<std::string> shapes_;
  double budget_s_ = 30;
};

const Registered kCommand(
    {.place = 120,
     .name = "bench",
     .purpose = "Score this machine on a fixed suite of replays",
     .examples = "  ampflow bench\n"
                 "  ampflow bench --json > new.json && ampflow compare old.json new.json",
     .make = make_command<BenchCommand>});

}  // namespace
}  // namespace ampflow::cli
