#include "traces/aft/writer.h"

#include <charconv>
#include <stdexcept>
#include <utility>

#include "core/input_error.h"
#include "traces/aft/header.h"

namespace ampflow::traces::aft {
namespace {

// Enough to spread the cost of zstd's tables, and little enough for a reader's planes to stay in the cache.
constexpr std::size_t kBlockRows = 8192;
constexpr std::size_t kBlockLabelBytes = std::size_t{4} << 20;

// Only an id that its number spells exactly.
std::optional<std::uint64_t> id_number(std::string_view id) {
  constexpr std::size_t kDigitsMax = 18;
  if (id.size() > kDigitsMax || (id.size() > 1 && id.front() == '0')) return std::nullopt;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(id.data(), id.data() + id.size(), number);
  return error == std::errc() && end == id.data() + id.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

Writer::Writer(ByteSink sink, const TraceNames& names, const TraceFacts& facts)
    : names_(names), frames_(std::move(sink)) {
  add_header(names, facts, columns_);
  columns_.write(FrameKind::kHeader, frames_);
}

void Writer::add(const RequestBatch& batch) {
  auto step = batch.steps.begin();
  std::string_view labels = batch.labels;
  for (const Request& request : batch.requests) {
    add_request(request);
    for (const auto end = step + request.step_count; step != end; ++step)
      cpu_.add(steps_.emplace_back(*step));
    if (request.label_bytes > 0) add_labels(labels.substr(0, request.label_bytes));
    labels.remove_prefix(request.label_bytes);
    if (std::max(requests_.size(), steps_.size()) >= kBlockRows || label_bytes_ >= kBlockLabelBytes)
      write_block();
  }
}

void Writer::finish() {
  if (totals_.requests == 0)
    throw InputError({.what = "the trace has no requests", .fix = "give it a longer period or more work"});
  if (!requests_.empty()) write_block();
  visit_totals(columns_.members_of_one(totals_));
  columns_.add_doubles(kCpuColumn, cpu_.ns_by_amps);
  columns_.write(FrameKind::kEnd, frames_);
}

void Writer::add_request(const Request& request) {
  if (request.at_ns < totals_.last_arrival_ns) throw std::logic_error("requests are not in order of arrival");
  if (totals_.requests++ == 0) totals_.first_arrival_ns = request.at_ns;
  totals_.steps += request.step_count;
  Request& stored = requests_.emplace_back();
  stored = request;
  stored.at_ns -= std::exchange(totals_.last_arrival_ns, request.at_ns);
  stored.session = stored_session(request.session);
}

std::uint32_t Writer::stored_session(std::uint32_t session) {
  if (session == kNoSession) return 0;
  if (session >= stored_sessions_.size()) stored_sessions_.resize(session + 1);
  if (stored_sessions_[session] == 0) stored_sessions_[session] = ++sessions_;
  return stored_sessions_[session];
}

void Writer::add_labels(std::string_view labels) {
  const std::size_t unlabelled_before =
      requests_.size() - 1 - std::exchange(labelled_requests_, requests_.size());
  const auto split = split_labels(labels);
  for (std::size_t label = 0; label < kLabels; ++label)
    append_label(labels_[label].append(unlabelled_before, '\0'), split[label]);
  if (const auto number = id_number(split[kQueryIdLabel])) id_numbers_.push_back(*number);
  label_bytes_ += labels.size();
}

void Writer::write_block() {
  const BlockSize size{requests_.size(), steps_.size()};
  visit_block_size(columns_.members_of_one(size));
  visit_request(names_, columns_.members_of<StoredRequest>(requests_));
  visit_step(names_, columns_.members_of<Step>(steps_));
  write_labels();
  columns_.write(FrameKind::kBlock, frames_);
  requests_.clear();
  steps_.clear();
}

void Writer::write_labels() {
  if (id_numbers_.size() == requests_.size()) {
    std::size_t requests_after = requests_.size();
    for (std::uint64_t& number : id_numbers_) number += --requests_after;
    columns_.add_words(kIdNumberColumn, id_numbers_, kCountRange);
    labels_[kQueryIdLabel].clear();
  }
  for (std::size_t label = 0; label < kLabels; ++label) {
    std::string& text = labels_[label];
    const bool all_empty = text.size() <= labelled_requests_;
    if (!all_empty)
      columns_.add_text(kLabelColumns[label], text.append(requests_.size() - labelled_requests_, '\0'));
    text.clear();
  }
  id_numbers_.clear();
  labelled_requests_ = label_bytes_ = 0;
}

}  // namespace ampflow::traces::aft
