#pragma once
#include <functional>
#include <string>
#include <vector>

#include "core/settings.h"

namespace ampflow::traces {

// Settings from TOML files and the command line, to be laid over others. Adding them throws InputError for an
// unknown key or a value out of range.
class SettingChanges {
 public:
  using Change = std::function<void(Settings&)>;

  void add_file(const std::string& path, const std::string& encoding);
  // `assignment` is KEY=VALUE, as given to `option`.
  void add_assignment(const std::string& option, const std::string& assignment);

  void apply_to(Settings& settings) const {
    for (const Change& change : changes_) change(settings);
  }

 private:
  void add(Change change);

  std::vector<Change> changes_;
};

// Call once the described system is complete, and again after a what-if, so that each table's amp_rows is
// measured against the system that it was given for.
void tie_tables_to_amps(Settings& settings);

}  // namespace ampflow::traces
