#include "traces/anonymizer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.h"
#include "hashmap/row_hash.h"
#include "traces/settings/setting.h"

namespace ampflow::traces {
namespace {

// A table's name picks the AMP that its locks go to first, so the new name is one that picks the same.
std::string table_alias(std::size_t number, const std::string& name, const Settings& settings) {
  const auto table = settings.tables.find(lower_case(name));
  const bool has_map = table != settings.tables.end() && table->second.amps > 0;
  const std::int64_t amps =
      has_map ? table->second.amps : std::min<std::int64_t>(settings.amps(), limits::kAmps);
  std::string alias = fmt::format("table{}", number);
  for (int attempt = 1; hashmap::key_word(alias) % amps != hashmap::key_word(name) % amps; ++attempt)
    alias = fmt::format("table{}_{}", number, attempt);
  return alias;
}

// Just past the quote that closes the one at the start of `text`.
std::size_t quoted_size(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

}  // namespace

Anonymizer::Anonymizer(const Trace& trace, const Settings& settings)
    : names_(trace.names()), facts_(trace.facts()) {
  rename(trace.names(), settings);
  if (!facts_.log) {
    facts_.notes.clear();  // they only name files and columns
    return;
  }
  for (std::string& note : facts_.notes) note = renamed_note(note);
  for (std::string& assignment : facts_.log->settings) assignment = renamed_setting(assignment);
  std::erase(facts_.log->settings, "");
}

void Anonymizer::rename(const TraceNames& names, const Settings& settings) {
  const auto replace = [&](const char* section, std::string& name, std::string alias) {
    new_names_.try_emplace({section, lower_case(name)}, alias);
    new_excerpts_.try_emplace(lower_case(excerpt(name)), excerpt(alias));
    name = std::move(alias);
  };
  for (std::size_t number = 0; std::string & name : names_.workloads) {
    const bool ours = name == "default" || is_background(name);
    replace("workload", name, ours ? name : fmt::format("workload{}", ++number));
  }
  for (std::size_t number = 1; number < names.tables.size(); ++number)
    replace("table", names_.tables[number], table_alias(number, names.tables[number], settings));
  for (std::size_t number = 0; StreamJob & job : names_.streams)
    replace("stream", job.name, fmt::format("tpump{}", ++number));
}

// Notes have a user's names, those of files and columns too, in quotes.
std::string Anonymizer::renamed_note(std::string_view note) const {
  std::string renamed;
  for (std::size_t quote = 0; (quote = note.find('"')) != std::string_view::npos;) {
    renamed += note.substr(0, quote);
    const std::string_view quoted = note.substr(quote, quoted_size(note.substr(quote)));
    const auto known = new_excerpts_.find(lower_case(quoted));
    renamed += known != new_excerpts_.end() ? known->second : "\"withheld\"";
    note.remove_prefix(quote + quoted.size());
  }
  return renamed += note;
}

// Empty if it is about a workload that the trace does not have.
std::string Anonymizer::renamed_setting(const std::string& assignment) {
  const auto new_name = [&](const std::string& section, const std::string& name) -> std::string {
    if (section == "node_group") return name;  // they are kept by number
    if (section == "group" || section == "partition")
      new_names_.try_emplace({section, name}, fmt::format("{}{}", section, new_names_.size()));
    const auto known = new_names_.find({section, name});
    return known == new_names_.end() ? "" : known->second;
  };
  const Setting setting = parse_assignment("the trace", assignment);
  KeyParts key(setting.key);
  if (!key.name.empty()) {
    key.name = new_name(key.section, key.name);
    if (key.name.empty()) return "";
  }
  std::string value = setting.toml;
  if (key.last == "group" || key.last == "partition") value = new_name(key.last, lower_case(setting.name()));
  return key.plain() + "=" + (key.last.ends_with("_exempt") ? renamed_note(value) : value);
}

void Anonymizer::relabel(RequestBatch& batch) {
  labels_.clear();
  std::string_view rest = batch.labels;
  for (Request& request : batch.requests) {
    const std::size_t from = labels_.size();
    const auto labels = split_labels(rest.substr(0, request.label_bytes));
    rest.remove_prefix(request.label_bytes);
    append_label(labels_, fmt::to_string(++requests_));
    for (const Label label : {kSessionLabel, kUserLabel, kAppLabel, kQueryBandLabel, kAccountLabel})
      append_alias(label, labels[label]);
    append_label(labels_, labels[kStatementLabel]);
    request.label_bytes = static_cast<std::uint32_t>(labels_.size() - from);
  }
  batch.labels.swap(labels_);
}

void Anonymizer::append_alias(Label label, std::string_view text) {
  constexpr std::array<std::string_view, kLabels> kStems = {"", "", "user", "app", "band", "account"};
  // Query bands may all differ. Past this many, new values are left out, so that memory stays bounded.
  constexpr std::size_t kValuesMax = 1'000'000;
  auto& numbers = label_numbers_[label];
  const std::size_t hash = std::hash<std::string_view>()(text);
  if (!text.empty() && numbers.size() < kValuesMax) numbers.try_emplace(hash, numbers.size() + 1);
  const auto known = numbers.find(hash);
  append_label(labels_, known == numbers.end() ? "" : fmt::format("{}{}", kStems[label], known->second));
}

}  // namespace ampflow::traces
