#pragma once
#include <functional>
#include <string>
#include <vector>

#include "core/settings.h"
#include "traces/settings/setting.h"

namespace ampflow::traces {

// Settings from TOML files and the command line, to be laid over others. Adding them throws InputError for an
// unknown key or a value out of range.
class SettingChanges {
 public:
  using Change = std::function<void(Settings&)>;

  // `encoding` is that of files with no byte-order mark.
  void add(const Setting& setting, const std::string& encoding = "");
  void add_file(const std::string& path, const std::string& encoding = "");
  void add_assignment(const std::string& option, const std::string& assignment,
                      const std::string& encoding = "") {
    add(parse_assignment(option, assignment), encoding);
  }

  void apply_to(Settings& settings) const;
  // Those that the settings name: maps and keys.
  [[nodiscard]] const std::vector<std::string>& named_files() const { return named_files_; }

 private:
  std::vector<Change> changes_;
  std::vector<std::string> named_files_;
};

// Every key, with NAME where a name goes.
std::vector<std::string> system_keys();

// Call once the described system is complete, and again after a what-if, so that each table's amp_rows is
// measured against the system that it was given for.
void tie_tables_to_amps(Settings& settings);

}  // namespace ampflow::traces
