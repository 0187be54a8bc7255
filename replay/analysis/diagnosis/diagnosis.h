#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/request.h"
#include "core/system.h"
#include "replay/analysis/diagnosis/episodes.h"

namespace ampflow::analysis {

// Someone's part in the AWTs of saturated AMPs.
struct Party {
  std::string name;
  double share = 0;
  double awts = 0;  // on one such AMP, on average
  // Only for a request.
  std::string workload{};
  std::string user{};
  bool is_stream = false;  // a TPump job, with all of its packs
};

// Each list has the largest first.
struct Parties {
  std::vector<Party> workloads;
  std::vector<Party> users;
  std::vector<Party> applications;
  std::vector<Party> requests;
};

// Each field is set only for the causes that it bears on.
struct Evidence {
  std::optional<int> amp;  // skew
  double amp_share = 0;    // of the skew, which may be on several AMPs
  std::string table;       // skew and locks, if known
  std::optional<Resource> resource;
  double speed = 1;  // of the tasks that were short of it
  std::optional<Fault> fault;
};

struct Finding {
  std::optional<Cause> cause;            // none if nothing was saturated
  std::array<double, kCauses> shares{};  // of the AWTs held on saturated AMPs
  double awts = 0;                       // held on one, on average
  std::vector<WorkType> waiting_types;
  Parties holders;
  Parties culprits;  // of the cause: for locks the blockers, and for CPU those who used it
  Evidence evidence;
};

struct Diagnosis {
  Finding overall;
  std::vector<Finding> episodes;  // one for each of Saturation::episodes
};

// If the sightings came without labels, `labelled` gives the replay's requests once more, with them.
Diagnosis diagnose(const Saturation& saturation, const System& system, const TraceNames& names,
                   RequestSource* labelled);

}  // namespace ampflow::analysis
