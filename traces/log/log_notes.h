#pragma once
#include <span>
#include <string>
#include <vector>

#include "traces/log/background.h"
#include "traces/log/log_facts.h"
#include "traces/log/rows/row_counts.h"
#include "traces/log/stream_jobs.h"

// The sentences that tell what an import left out or assumed, and what logging would settle it. A user's
// names are in double quotes, by which --anonymize finds them.
namespace ampflow::traces {

// The first few, quoted.
std::string listed_names(std::span<const std::string> names);

void note_rows(const RowCounts& counts, std::vector<std::string>& notes);
void note_streams(std::span<const LoggedStream> streams, std::vector<std::string>& notes);
void note_reliance(const Reliance& reliance, double awts_per_request, const Background& background,
                   std::vector<std::string>& notes);

}  // namespace ampflow::traces
