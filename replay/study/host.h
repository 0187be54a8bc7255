#pragma once
#include <tbb/global_control.h>

#include <optional>
#include <string>

#include "numa/topology.h"
#include "replay/study/options.h"

namespace ampflow::study {

// This machine, as the options ask to use it. While it lives, reading and sorting keep to --threads too.
struct Host {
  // Throws InputError.
  explicit Host(const HostOptions& options);

  std::string simd;
  numa::Topology topology;
  std::optional<tbb::global_control> thread_limit;
};

}  // namespace ampflow::study
