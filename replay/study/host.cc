#include "replay/study/host.h"

#include "core/input_error.h"
#include "core/text.h"
#include "replay/engine/simd_target.h"

namespace ampflow::study {
namespace {

numa::Topology load_topology(const std::string& description) {
  try {
    return numa::Topology(description);
  } catch (const std::invalid_argument& error) {
    throw InputError({.where = "--topology",
                      .what = error.what(),
                      .found = excerpt(description),
                      .fix = "describe a machine as in \"numa:2 core:4 pu:1\""});
  }
}

}  // namespace

Host::Host(const HostOptions& options)
    : simd(engine::choose_simd_target(options.simd)), topology(load_topology(options.topology)) {
  if (options.threads > 0)
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, options.threads);
}

}  // namespace ampflow::study
