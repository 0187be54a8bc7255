#include "replay/report/result_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "replay/report/pages.h"
#include "replay/report/period_tables.h"
#include "replay/report/requests_csv.h"
#include "replay/report/wording.h"

namespace ampflow::report {
namespace {

// From the first arrival that is scored to the last, without the gaps that are long enough to be left out.
struct Spans {
  Nanos charted_ns = 0;
  Nanos tabled_ns = 0;
};

Spans arrival_spans(traces::Trace& trace, const System& system, const analysis::Window& window) {
  const auto scored_ns = [&](Nanos first_ns, Nanos at_ns) {
    return std::clamp(first_ns + round_nanos(static_cast<double>(at_ns - first_ns) / system.arrival_rate),
                      window.from_ns, window.to_ns);
  };
  if (const traces::TraceFacts& facts = trace.facts(); facts.requests > 0) {
    const Nanos first_ns = facts.first_arrival_ns;
    const Nanos span_ns = scored_ns(first_ns, facts.last_arrival_ns) - scored_ns(first_ns, first_ns);
    if (span_ns <= analysis::Timeline::kIdleMaxNs) return {span_ns, span_ns};
  }

  Spans spans;
  Nanos first_ns = kNever;
  Nanos previous_ns = kNever;
  const std::unique_ptr<RequestSource> source = trace.requests(false);
  RequestBatch batch;
  for (source->read(batch); !batch.requests.empty(); source->read(batch)) {
    first_ns = std::min(first_ns, batch.requests.front().at_ns);
    for (const Request& request : batch.requests) {
      const Nanos at_ns = scored_ns(first_ns, request.at_ns);
      const Nanos gap_ns = std::max<Nanos>(0, at_ns - std::exchange(previous_ns, at_ns));
      if (gap_ns <= analysis::Timeline::kIdleMaxNs) spans.charted_ns += gap_ns;
      if (gap_ns <= PeriodTables::kIdleMaxNs) spans.tabled_ns += gap_ns;
    }
  }
  return spans;
}

}  // namespace

struct ResultFiles::Writers {
  Writers(ResultFiles& files, System of_replay, const TraceNames& names, std::int64_t origin_day, Spans spans)
      : system(std::move(of_replay)),
        requests(files.requests_, names, origin_day),
        periods(files.sawt_, files.spma_, system, origin_day, spans.tabled_ns),
        timeline(system, spans.charted_ns) {}

  System system;
  RequestsCsv requests;
  PeriodTables periods;
  analysis::Timeline timeline;
};

ResultFiles::ResultFiles(const std::string& folder, std::vector<std::string> inputs)
    : folder_(folder, std::move(inputs)) {
  folder_.refuse_files_of_others();
}

ResultFiles::~ResultFiles() = default;

void ResultFiles::observe(traces::Trace& trace, bool can_read_again, const Settings& settings,
                          const TraceNames& names, analysis::ReplayOptions& replay) {
  const std::int64_t origin_day = trace.facts().origin_day;
  System system(settings, names, origin_day);
  const Spans spans = can_read_again ? arrival_spans(trace, system, replay.window) : Spans{};
  writers_ = std::make_unique<Writers>(*this, std::move(system), names, origin_day, spans);
  replay.observers.insert(replay.observers.end(), {&writers_->requests, &writers_->periods});
  replay.timeline = &writers_->timeline;
}

void ResultFiles::commit(const Summary& summary, const Json& json) {
  writers_->requests.finish();
  writers_->periods.finish();
  page_.write(report_page(summary, json, writers_->timeline));
  summary_.write(json_text(json));
  folder_.commit();
}

std::string ResultFiles::text() const {
  std::string where = fmt::format("The report is {}\n", printable(folder_.path("report.html").string()));
  const Nanos left_out_ns = writers_->periods.left_out_ns();
  if (left_out_ns == 0) return where;
  return fmt::format("sawt.csv and spma.csv leave out {} in which nothing ran.\n{}",
                     counted((left_out_ns + kDay - 1) / kDay, "day"), where);
}

}  // namespace ampflow::report
