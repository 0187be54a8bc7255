#include "traces/aft/block_reader.h"

#include <utility>

#include <fmt/format.h>

#include "traces/step_rules.h"

namespace ampflow::traces::aft {
namespace {

// A visitor for layout.h, which sets the members that vary.
template <class Record>
auto filler(const std::vector<NumberColumn>& columns, std::size_t first, std::vector<Record>& records) {
  return [column = columns.begin(), first, &records](std::string_view, auto member, Range) mutable {
    if (!column->is_constant()) column->fill(first, std::span(records), member);
    ++column;
  };
}

}  // namespace

template <class Record>
auto BlockReader::opener(Table<Record>& table, std::size_t rows) {
  table.common = {};
  return
      [this, &table, rows, index = std::size_t{0}](std::string_view name, auto member, Range range) mutable {
        if (index == table.columns.size()) table.columns.emplace_back();
        NumberColumn& column = table.columns[index++];
        auto& common = table.common.*member;
        columns_.read_numbers(name, rows, range, to_word(common), column);
        common = from_word<std::remove_reference_t<decltype(common)>>(column.lowest());
      };
}

void BlockReader::open(bool with_labels) {
  size_ = next_ = {};
  visit_block_size(columns_.members_of_one(size_));
  visit_request(names_, opener(requests_, size_.requests));
  visit_step(names_, opener(steps_, size_.steps));
  labels_used_ = 0;
  if (with_labels) open_labels();
}

void BlockReader::open_labels() {
  has_id_numbers_ = columns_.has(kIdNumberColumn);
  columns_.read_numbers(kIdNumberColumn, size_.requests, kCountRange, 0, id_numbers_);
  if (has_id_numbers_) labels_used_ = 1;
  for (std::size_t label = 0; label < kLabels; ++label) {
    std::string& text = labels_[label];
    columns_.read_text(kLabelColumns[label], text);
    unread_labels_[label] = text;
    if (text.empty()) continue;
    columns_.require(std::cmp_equal(std::ranges::count(text, '\0'), size_.requests), kLabelColumns[label]);
    labels_used_ = label + 1;
  }
}

void BlockReader::read(RequestBatch& batch) {
  const std::size_t steps = read_requests(batch.requests);
  const BlockSize end{next_.requests + batch.requests.size(), next_.steps + steps};
  columns_.require(end.requests == size_.requests ? end.steps == size_.steps : end.steps <= size_.steps,
                   "step_count");
  batch.steps.assign(steps, steps_.common);
  if (steps > 0) visit_step(names_, filler(steps_.columns, next_.steps, batch.steps));
  check_steps(batch);
  batch.labels.clear();
  if (labels_used_ > 0) read_labels(batch);
  next_ = end;
}

// Returns how many steps they have.
std::size_t BlockReader::read_requests(std::vector<Request>& requests) {
  requests.assign(std::min(kBatchRows, size_.requests - next_.requests), requests_.common);
  visit_request(names_, filler(requests_.columns, next_.requests, requests));

  Nanos at_ns = totals_.last_arrival_ns;
  std::uint32_t sessions = sessions_;
  std::size_t steps = 0;
  for (Request& request : requests) {
    request.at_ns = at_ns += request.at_ns;
    columns_.require(at_ns <= limits::kArrivalNs, "gap_ns");
    if (request.session > sessions) columns_.require(request.session == ++sessions, "session");
    --request.session;  // 0 wraps to kNoSession
    steps += request.step_count;
  }
  sessions_ = sessions;
  if (totals_.requests == 0) totals_.first_arrival_ns = requests.front().at_ns;
  totals_.last_arrival_ns = at_ns;
  totals_.requests += requests.size();
  totals_.steps += steps;
  return steps;
}

void BlockReader::check_steps(const RequestBatch& batch) const {
  if (std::ranges::none_of(batch.steps, has_rules, &Step::kind)) return;
  std::span<const Step> rest = batch.steps;
  for (const Request& request : batch.requests) {
    const auto steps = std::exchange(rest, rest.subspan(request.step_count)).first(request.step_count);
    if (const auto fault = find_step_fault(steps)) columns_.require(false, fault->column);
    if (!steps.empty() && steps[0].kind == StepKind::kStream)
      columns_.require(steps[0].place < names_.streams.size() && !steps[0].by_key, "place");
  }
}

void BlockReader::read_labels(RequestBatch& batch) {
  std::size_t row = next_.requests;
  for (Request& request : batch.requests) {
    const std::size_t bytes_before = batch.labels.size();
    if (has_id_numbers_) {
      const fmt::format_int id(id_numbers_.at(row) - (size_.requests - 1 - row));
      append_label(batch.labels, {id.data(), id.size()});
    }
    for (std::size_t label = has_id_numbers_ ? 1 : 0; label < labels_used_; ++label) {
      std::string_view& unread = unread_labels_[label];
      const std::string_view text = unread.substr(0, unread.find('\0'));
      append_label(batch.labels, text);
      if (!unread.empty()) unread.remove_prefix(text.size() + 1);
    }
    request.label_bytes = static_cast<std::uint32_t>(batch.labels.size() - bytes_before);
    ++row;
  }
}

}  // namespace ampflow::traces::aft
