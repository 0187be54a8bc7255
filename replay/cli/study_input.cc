#include "replay/cli/study_input.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/global_control.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "core/input_error.h"
#include "core/text.h"
#include "replay/engine/layout.h"
#include "replay/engine/simd_target.h"
#include "replay/report/progress_bar.h"
#include "replay/report/result_json.h"
#include "traces/aft/kept_trace.h"
#include "traces/work/work.h"

namespace ampflow::cli {
namespace {

std::uint64_t hash_bytes(const auto& items, std::uint64_t hash) {
  return XXH3_64bits_withSeed(items.data(), std::span(items).size_bytes(), hash);
}

// Whether it will give the same bytes again.
bool is_repeatable(const std::string& path) {
  std::error_code missing;
  return path != "-" && !std::filesystem::is_other(path, missing);
}

// The file itself, or those at the top of a folder.
std::set<std::string> files_in(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code none;
  if (path == "-") return {};
  if (fs::is_regular_file(path, none)) return {path};
  std::set<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, none)) {
    if (entry.is_regular_file(none)) files.insert(entry.path());
  }
  return files;
}

std::uint64_t hash_options(const StudyOptions& options, std::uint64_t hash) {
  hash = hash_bytes(fmt::format("{} {} {} {:?} {:?} {:?} {} {} {} {}", AMPFLOW_VERSION, options.system.logged,
                                options.system.set, options.window.from, options.window.to, options.encoding,
                                fmt::underlying(options.spelling.decimal_mark),
                                fmt::underlying(options.spelling.date_order),
                                options.system.system_file.empty(), options.system.change_file.empty()),
                    hash);
  for (const std::string& path : options.files_read()) {
    for (const std::string& file : files_in(path)) hash = hash_file(file, hash);
  }
  return hash;
}

}  // namespace

void StudyOptions::describe(OptionList& list, const std::string& meaning_of_out) {
  list.add({"--out", "DIR", meaning_of_out}, out);
  add_json(list, *this);
  add_window_options(list, window);
  add_reading_options(list, *this);
  add_system_options(list, system);
  add_what_if_options(list, system);
  add_host_options(list, host);
}

void StudyOptions::refuse_pipes() const {
  for (const std::string& path : files_read()) {
    if (is_repeatable(path)) continue;
    throw InputError({.where = printable(path),
                      .what = "under mpirun every rank reads the input, and a pipe reaches only one",
                      .fix = "save it as a file that every machine can see"});
  }
}

std::uint64_t hash_file(const std::string& path, std::uint64_t hash) {
  std::ifstream file(path, std::ios::binary);
  std::string chunk(traces::ByteStream::kChunkBytes, '\0');
  do {
    file.read(chunk.data(), std::ssize(chunk));
    hash = hash_bytes(std::string_view(chunk.data(), file.gcount()), hash);
  } while (file);
  return hash;
}

StudyInput::StudyInput(const StudyOptions& options, bool fingerprinted)
    : options_(options), topology_(load_topology(options.host)), scenario_(options) {
  engine::choose_simd_target(options.host.simd);
  std::optional<tbb::global_control> sorting_threads;
  if (options.host.threads > 0)
    sorting_threads.emplace(tbb::global_control::max_allowed_parallelism, options.host.threads);
  const auto bar = std::make_shared<report::ProgressBar>();
  trace_ = traces::read_trace(options.inputs, {options.encoding, options.spelling,
                                               [bar](double done) { bar->show("Reading", done); }});
  settled_ = scenario_.settle(trace_.get(), true);

  std::uint64_t hash = 0;
  if (!std::ranges::all_of(options.inputs, is_repeatable)) {
    trace_ =
        traces::aft::keep(std::move(trace_), [&](std::string_view bytes) { hash = hash_bytes(bytes, hash); });
  }
  trace_->read_to_end();
  bar->wipe();
  window_ = window_of(options.window, trace_->facts());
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
    threads = std::min(threads, static_cast<int>(engine::lay_out(system, topology_, 0).size()));
  }
  const analysis::Replayed replayed = analysis::replay_and_score(
      *trace_, changed, topology_,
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

}  // namespace ampflow::cli
