#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/input_error.h"
#include "core/system.h"
#include "core/text.h"
#include "tests/fuzz/framing.h"
#include "tests/fuzz/targets.h"
#include "traces/aft/kept_trace.h"
#include "traces/aft/layout.h"
#include "traces/anonymizer.h"
#include "traces/generator/generator.h"
#include "traces/step_rules.h"
#include "traces/text/decoder.h"
#include "traces/work/work.h"

namespace ampflow::fuzz {
namespace {

using namespace traces;

void require(bool holds, std::string_view what) {
  if (!holds) throw std::logic_error(fmt::format("accepted with an unsound {}", what));
}

// Once an input has been accepted, nothing that is made of it may be refused.
void expect_no_refusal(const auto& call) {
  try {
    call();
  } catch (const InputError& error) {
    throw std::logic_error(fmt::format("accepted, and later refused: {}", error.what()));
  }
}

// A visitor for the binary trace's layout, whose ranges are those that the engine takes for granted.
auto in_range(const auto& record) {
  return [&record](std::string_view name, auto member, aft::Range range) {
    const std::uint64_t word = aft::to_word(record.*member);
    require(word >= range.min && word <= range.max, name);
  };
}

void check_steps(std::span<const Step> steps, const TraceNames& names) {
  require(!find_step_fault(steps), "order of steps");
  for (const Step& step : steps) {
    aft::visit_step(names, in_range(step));
    require(step.kind != StepKind::kStream || step.place < names.streams.size(), "stream");
  }
}

void check_batch(const RequestBatch& batch, const TraceNames& names, Nanos& last_ns) {
  std::size_t steps = 0;
  std::size_t label_bytes = 0;
  for (Request request : batch.requests) {
    require(request.at_ns >= last_ns && request.at_ns < limits::kClockNs, "arrival");
    last_ns = std::exchange(request.at_ns, 0);
    aft::visit_request(names, in_range(request));
    require(steps + request.step_count <= batch.steps.size(), "count of steps");
    check_steps(std::span(batch.steps).subspan(steps, request.step_count), names);
    steps += request.step_count;
    label_bytes += request.label_bytes;
  }
  require(steps == batch.steps.size(), "count of steps");
  require(label_bytes == batch.labels.size() && is_utf8(batch.labels), "label");
}

// A few bytes may rightly stand for billions of requests. Returns whether it came to the end.
bool check_requests(RequestSource& source, const TraceNames& names, int batches_max) {
  RequestBatch batch;
  Nanos last_ns = 0;
  for (int count = 0; count < batches_max; ++count) {
    source.read(batch);
    if (batch.requests.empty()) return true;
    check_batch(batch, names, last_ns);
  }
  return false;
}

void check_trace(std::unique_ptr<Trace> trace, const Case& given) {
  constexpr int kBatchesMax = 8;
  SettingChanges logged;
  for (const std::string& assignment : given.values("--logged")) {
    if (!names_a_file(assignment)) logged.add_assignment("--logged", assignment);
  }
  Settings settings;
  logged.apply_to(settings);
  trace->settle_system(settings, !given.values("--set").empty());
  tie_tables_to_amps(settings);
  const System system(settings, trace->names(), trace->facts().origin_day);
  if (!check_requests(*trace->requests(true), trace->names(), kBatchesMax)) return;
  trace->read_to_end();
  require(std::isfinite(trace->facts().cpu_s), "CPU time");
  std::ranges::for_each(trace->facts().notes, check_printable);
  if (!given.values("--anonymize").empty()) static_cast<void>(Anonymizer(*trace, settings));
  expect_no_refusal([&] {
    const std::unique_ptr<Trace> copy = aft::keep(std::move(trace), [](std::string_view) {});
    check_requests(*copy->requests(true), copy->names(), kBatchesMax);
  });
}

std::string encoding_of(const Case& given) {
  const std::vector<std::string> names = given.values("--encoding");
  // ICU would take a path for that of a converter.
  return names.empty() || names[0].find('/') != std::string::npos ? "" : names[0];
}

// For a file that only describes a system.
std::vector<Setting> little_work() {
  return parse_settings(R"(
    trace.requests = 40
    class.web = { per_hour = 9, steps = ["lock", "all"], table = "orders", sessions = 2, skew = 9, cpu = 1 }
    class.feed = { per_hour = 2, steps = ["stream"], rows = 100 })",
                        "work");
}

}  // namespace

void read_tables(Case& given) {
  check_trace(read_trace(given.save_files(), {encoding_of(given), {}, {}}), given);
}

void read_binary_trace(Case& given) {
  check_trace(read_trace(std::array{given.save(framed(given.files()[0]))}, {}), given);
}

// The first file is a profile or a system file, and the last is any file that it names.
void read_settings(Case& given) {
  const std::vector<std::string> paths = given.save_files();
  std::vector<Setting> all = profile_settings(paths.front(), encoding_of(given));
  for (const std::string& assignment : given.values("--set"))
    all.push_back(parse_assignment("--set", assignment));
  for (Setting& setting : all) {
    if (names_a_file(setting.key)) setting.text = paths.back();
  }
  if (std::ranges::none_of(all, is_profile_key, &Setting::key)) {
    static const std::vector<Setting> work = little_work();
    all.insert(all.end(), work.begin(), work.end());
  }

  Profile profile("profile", all);
  Settings settings;
  profile.system_changes.apply_to(settings);
  tie_tables_to_amps(settings);
  const std::string printed = profile.system_toml();
  Generator generator(std::move(profile), 1);
  const Work work(generator, settings);
  const System system(settings, work.names());
  check_requests(*work.requests(true), work.names(), 2);
  expect_no_refusal([&] { parse_settings(printed, "the printed system"); });
}

bool names_a_file(std::string_view text) { return lower_case(text).find("_file") != std::string::npos; }

void check_printable(std::string_view text) {
  const auto steers = [](char c) { return (c >= 0 && c < ' ' && c != '\n') || c == '\x7f'; };
  if (!is_utf8(text) || std::ranges::any_of(text, steers))
    throw std::logic_error("unfit for a terminal: " + printable(text));
}

bool Target::accepts(std::string_view bytes) const {
  Case given(bytes);
  try {
    read(given);
  } catch (const InputError& error) {
    check_printable(error.what());
    return false;
  }
  return true;
}

}  // namespace ampflow::fuzz
