#pragma once
#include <array>
#include <map>
#include <string>
#include <unordered_map>

#include "core/request.h"
#include "core/settings.h"
#include "traces/trace.h"

namespace ampflow::traces {

// Numbers in place of all the names in a trace. No new name is derived from the old, so none can be guessed.
class Anonymizer {
 public:
  // `trace` has been settled on `settings`.
  Anonymizer(const Trace& trace, const Settings& settings);

  // In the order of the trace's own.
  [[nodiscard]] const TraceNames& names() const { return names_; }
  [[nodiscard]] const TraceFacts& facts() const { return facts_; }
  void relabel(RequestBatch& batch);

 private:
  void rename(const TraceNames& names, const Settings& settings);
  [[nodiscard]] std::string renamed_note(std::string_view note) const;
  std::string renamed_setting(const std::string& assignment);
  void append_alias(Label label, std::string_view text);

  TraceNames names_;
  TraceFacts facts_;
  std::map<std::pair<std::string, std::string>, std::string> new_names_;  // by section and name in lower case
  std::map<std::string, std::string, std::less<>> new_excerpts_;
  std::array<std::unordered_map<std::size_t, std::size_t>, kLabels> label_numbers_;  // by hash
  std::uint64_t requests_ = 0;
  std::string labels_;
};

}  // namespace ampflow::traces
