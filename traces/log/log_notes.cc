#include "traces/log/log_notes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace ampflow::traces {
namespace {

constexpr std::size_t kListedMax = 6;
constexpr double kWorthTelling = 0.0005;

template <class Item>
std::string listed(std::span<const Item> items, const auto& text_of) {
  std::string text;
  for (const Item& item : items.first(std::min(items.size(), kListedMax)))
    text += (text.empty() ? "" : ", ") + text_of(item);
  return items.size() > kListedMax ? fmt::format("{} and {} more", text, items.size() - kListedMax) : text;
}

std::string percent(double share) { return fmt::format("{:.{}f}%", 100 * share, share < 0.1 ? 1 : 0); }

void note_waits(const Reliance& reliance, std::vector<std::string>& notes) {
  if (reliance.awt_wait_share + reliance.cpu_wait_share >= kWorthTelling) {
    notes.push_back(
        fmt::format("Of the logged run time, {} was taken out as waiting for AWTs and {} as waiting for "
                    "CPU. The replay puts back whatever its system causes.",
                    percent(reliance.awt_wait_share), percent(reliance.cpu_wait_share)));
  }
  if (reliance.borrowed_share + reliance.guessed_share >= kWorthTelling) {
    notes.push_back(fmt::format(
        "Requests with {} of the run time were short of CPU throughout, so their own speed is that of like "
        "requests in quiet times{}. A log with more quiet hours makes this surer.",
        percent(reliance.borrowed_share + reliance.guessed_share),
        reliance.guessed_share >= kWorthTelling
            ? fmt::format(", and for {} a guess, as there were none", percent(reliance.guessed_share))
            : ""));
  }
  if (reliance.lock_share > 0) {
    notes.push_back(
        fmt::format("LockDelay, read as hundredths of a second, is {} of the response time. The log does "
                    "not name the blockers, so these waits stay as they are in every what-if.",
                    percent(reliance.lock_share)));
  }
  if (reliance.kept_delay_share > 0) {
    notes.push_back(
        fmt::format("DelayTime that no throttle explains, {} of the response time, stays as it is in every "
                    "what-if. State the throttles, as with --logged system.throttle=N, to have it replayed.",
                    percent(reliance.kept_delay_share)));
  }
}

void note_awts(const Reliance& reliance, double awts_per_request, std::vector<std::string>& notes) {
  constexpr std::string_view kRemedy = "ReqAWTTime in the export would give each request its own.";
  if (reliance.awts == AwtSource::kAssumed) {
    notes.emplace_back(
        "A request is taken to hold one AWT on each of its AMPs. ReqAWTTime, the step log or "
        "ResUsageSAWT would show how many; import.awts_per_request states it.");
  } else if (reliance.awts == AwtSource::kSawt) {
    notes.push_back(fmt::format("All-AMP requests hold {} AWTs on each AMP, going by ResUsageSAWT. {}",
                                awts_per_request, kRemedy));
  } else if (reliance.awts == AwtSource::kStepLog || reliance.awts == AwtSource::kMaxStepsInPar) {
    notes.push_back(fmt::format(
        "Each parallel step holds {} AWT on each AMP; the log does not show which have receivers too. {}",
        awts_per_request, kRemedy));
  }
  if (reliance.awts_contradicted) {
    notes.emplace_back(
        "The log has more requests running than the system's AWTs allow, and no sign that they waited, so "
        "the replay queues where the log did not. Check awt.total, and export ReqAWTTime.");
  }
}

}  // namespace

std::string listed_names(std::span<const std::string> names) {
  return listed(names, [](const std::string& name) { return excerpt(name); });
}

void note_rows(const RowCounts& counts, std::vector<std::string>& notes) {
  for (std::size_t skip = 0; skip < kSkips; ++skip) {
    if (counts.skipped[skip] > 0)
      notes.push_back(
          fmt::format("Rows left out because they {}: {}.", kSkipReasons[skip], counts.skipped[skip]));
  }
  if (counts.unmeasured > 0)
    notes.push_back(fmt::format("Rows with no AMPCPUTime or no NumOfActiveAMPs, where 0 was taken: {}.",
                                counts.unmeasured));
  if (counts.stray_first_steps > 0)
    notes.push_back(fmt::format("Rows whose FirstStepTime lies outside the request, and was not used: {}.",
                                counts.stray_first_steps));
}

void note_streams(std::span<const LoggedStream> streams, std::vector<std::string>& notes) {
  if (streams.empty()) return;
  const std::string jobs = listed(streams, [](const LoggedStream& stream) {
    const StreamJob& job = stream.job;
    return fmt::format("{} (rows {}, sessions {}, pack {}{}{})", job.name, stream.rows, job.sessions,
                       job.pack, job.rows_per_min > 0 ? fmt::format(", rate {:.0f}", job.rows_per_min) : "",
                       job.keys > 0 ? fmt::format(", keys {}", job.keys) : "");
  });
  notes.push_back(fmt::format(
      "TPump's sessions replay as streams, which --set stream.NAME.sessions=N, pack and rate vary: {}. "
      "Where keys are given, they are fitted to the packs' LockDelay. Otherwise they are taken as distinct, "
      "so "
      "any wait for each other's locks counts as work.",
      jobs));
  if (std::ranges::any_of(streams, &LoggedStream::rows_guessed)) {
    notes.push_back(fmt::format(
        "A pack is taken as {} rows. Statements and IterationCount in the export would count them.",
        StreamJob{}.pack));
  }
}

void note_reliance(const Reliance& reliance, double awts_per_request, const Background& background,
                   std::vector<std::string>& notes) {
  const bool has_background = !background.empty();
  note_waits(reliance, notes);
  note_awts(reliance, awts_per_request, notes);
  if (reliance.cpu_logged_share == 0 && !has_background) {
    notes.emplace_back(
        "Threshold and summary logging leave requests out, so any headroom is an upper bound. "
        "ResUsageSPMA or DBQLSummaryTbl beside the log would show what is missing.");
  } else {
    notes.push_back(fmt::format(
        "The logged requests hold {} of the CPU that was used.{}", percent(reliance.cpu_logged_share),
        has_background ? " The rest replays as background, which counts in no response time; "
                         "logging every request would give its true shape."
                       : ""));
  }
  if (background.has_copies() && background.copies_smallest()) {
    notes.emplace_back(
        "The log has no small requests, as with threshold logging, so the missing ones are taken to be like "
        "its "
        "smallest. DBQLSummaryTbl beside the log would count them.");
  }
}

}  // namespace ampflow::traces
