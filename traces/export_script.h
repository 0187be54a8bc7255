#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/time.h"

namespace ampflow::traces {

struct ExportChoices {
  // Since 1970, on the session's clock. Without them, the period is yesterday.
  struct Period {
    Nanos from_ns;
    Nanos to_ns;
  };

  std::optional<Period> period;
  bool pdcr = false;
  bool plain_sql = false;
  std::vector<std::string> without;  // optional columns that the system lacks, or that must not leave it
};

// A BTEQ script, or only its SQL, that exports each table of a log with the columns that are read from it.
// Throws InputError for a column that cannot be left out.
std::string export_script(const ExportChoices& choices);

}  // namespace ampflow::traces
