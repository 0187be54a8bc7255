#include "replay/study/study_input.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "replay/engine/layout.h"
#include "replay/report/output_file.h"
#include "replay/report/progress_bar.h"
#include "replay/report/result_json.h"
#include "traces/aft/kept_trace.h"
#include "traces/work/work.h"

namespace ampflow::study {
namespace {

std::uint64_t hash_bytes(const auto& items, std::uint64_t hash) {
  return XXH3_64bits_withSeed(items.data(), std::span(items).size_bytes(), hash);
}

std::uint64_t hash_options(const Options& options, std::uint64_t hash) {
  hash = hash_bytes(fmt::format("{} {} {} {:?} {:?} {:?} {} {} {} {}", AMPFLOW_VERSION, options.system.logged,
                                options.system.set, options.from, options.to, options.encoding,
                                fmt::underlying(options.spelling.decimal_mark),
                                fmt::underlying(options.spelling.date_order),
                                options.system.system_file.empty(), options.system.change_file.empty()),
                    hash);
  for (const std::string& path : options.files_read()) {
    for (const std::string& file : report::files_in(path)) hash = hash_file(file, hash);
  }
  return hash;
}

}  // namespace

std::uint64_t hash_file(const std::string& path, std::uint64_t hash) {
  std::ifstream file(path, std::ios::binary);
  std::string chunk(traces::ByteStream::kChunkBytes, '\0');
  do {
    file.read(chunk.data(), std::ssize(chunk));
    hash = hash_bytes(std::string_view(chunk.data(), file.gcount()), hash);
  } while (file);
  return hash;
}

StudyInput::StudyInput(const Options& options, bool fingerprinted)
    : options_(options), host_(options.host), scenario_(options) {
  const auto bar = std::make_shared<report::ProgressBar>();
  trace_ = options.read_inputs([bar](double done) { bar->show("Reading", done); });
  settled_ = scenario_.settle(trace_.get(), true);

  std::uint64_t hash = 0;
  if (!std::ranges::all_of(options.inputs, is_repeatable)) {
    trace_ =
        traces::aft::keep(std::move(trace_), [&](std::string_view bytes) { hash = hash_bytes(bytes, hash); });
  }
  trace_->read_to_end();
  bar->wipe();
  window_ = options.window(trace_->facts());
  if (fingerprinted && is_repeatable(options.system.system_file) && is_repeatable(options.system.change_file))
    fingerprint_ = hash_options(options, hash);
}

Settings StudyInput::settings(const planning::WhatIf& what_if) const {
  traces::SettingChanges changes;
  for (const std::string& assignment : what_if)
    changes.add_assignment("--vary", assignment, options_.encoding);
  return Scenario::lay_over(settled_, changes, &trace_->names());
}

planning::Json StudyInput::replay(const planning::WhatIf& what_if, int threads, bool diagnose) const {
  const Settings changed = settings(what_if);
  if (threads > 1) {
    const System system(changed, traces::names_of_work(trace_->names(), changed), trace_->facts().origin_day);
    threads = std::min(threads, static_cast<int>(engine::lay_out(system, host_.topology, 0).size()));
  }
  const analysis::Replayed replayed = analysis::replay_and_score(
      *trace_, changed, host_.topology,
      {.window = window_, .threads = threads, .pinned = false, .diagnose = diagnose});
  planning::Json json = {{"result", report::result_json(replayed)}};
  if (diagnose) json["diagnosis"] = report::diagnosis_json(replayed);
  return json;
}

std::uint64_t StudyInput::fingerprint(const planning::WhatIf& what_if) const {
  const Settings changed = settings(what_if);
  std::uint64_t hash = hash_bytes(changed.hashmap.site_map, hash_bytes(fmt::format("{}", what_if), 0));
  for (const auto& [name, stream] : changed.streams) hash = hash_bytes(stream.file_keys, hash);
  return hash;
}

}  // namespace ampflow::study
