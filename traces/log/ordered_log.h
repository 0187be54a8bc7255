#pragma once
#include <cstdint>
#include <vector>

#include "traces/log/records.h"
#include "traces/log/spool.h"

namespace ampflow::traces {

// A log's requests, each once and in order of start, with their steps.
class OrderedLog {
 public:
  void add(const LogEntry& entry) {
    LoggedRequest request = entry.request;
    request.logged_steps = static_cast<std::uint16_t>(entry.steps.size());
    request.label_bytes = static_cast<std::uint32_t>(entry.labels.size());
    records_.append(bytes_of(request));
    records_.append(std::as_bytes(std::span(entry.steps)));
    labels_.append(std::as_bytes(std::span(entry.labels)));
    dropped_.push_back(false);
  }
  [[nodiscard]] std::uint64_t next_position() const { return dropped_.size(); }
  // Readers will pass over it. Returns false if they did so already.
  bool drop(std::uint64_t position) {
    const bool was_kept = !dropped_[position];
    dropped_[position] = true;
    return was_kept;
  }

  class Reader {
   public:
    explicit Reader(const OrderedLog& log, bool with_labels = false)
        : log_(log), records_(log.records_), labels_(log.labels_), with_labels_(with_labels) {}

    // The entry's labels are valid until the next call.
    bool next(LogEntry& entry) {
      while (position_ < log_.dropped_.size()) {
        entry.request = records_.take<LoggedRequest>();
        entry.steps.resize(entry.request.logged_steps);
        for (LoggedWork& step : entry.steps) step = records_.take<LoggedWork>();
        if (with_labels_) entry.labels = as_text(labels_.take(entry.request.label_bytes));
        if (!log_.dropped_[position_++]) return true;
      }
      return false;
    }

   private:
    const OrderedLog& log_;
    Spool::Reader records_;
    Spool::Reader labels_;
    bool with_labels_;
    std::uint64_t position_ = 0;
  };

 private:
  Spool records_;
  Spool labels_;
  std::vector<bool> dropped_;
};

}  // namespace ampflow::traces
