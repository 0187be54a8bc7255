#pragma once
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/moment.h"

namespace ampflow::traces {

// One key and its value, from a TOML file or the command line. A value that is not what is asked for throws
// an InputError that names its place.
struct Setting {
  [[nodiscard]] double number(double min, double max) const;
  // The same, or 0 for none.
  [[nodiscard]] double amount(double min, double max) const;
  template <class Integer>
  [[nodiscard]] Integer integer(Integer min, Integer max) const {
    return static_cast<Integer>(whole_number(min, max));
  }
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> names) const;
  [[nodiscard]] bool flag() const;
  // With true for 1 and false for 0.
  [[nodiscard]] int count_or_flag(int max) const;
  // None negative and not all 0. `meaning` tells the user what the list is for.
  [[nodiscard]] std::vector<double> weights(std::string_view meaning) const;
  [[nodiscard]] std::string name() const;
  // One, or a list.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] Moment moment() const;
  [[nodiscard]] Nanos time_of_day() const;
  // A file, found from the folder of the one that names it.
  [[nodiscard]] std::string path() const;

  [[nodiscard]] bool is_list() const { return toml.starts_with('['); }
  // Of a list. They are made when asked for, as they take far more room than its text.
  [[nodiscard]] std::vector<Setting> items() const;

  [[noreturn]] void refuse(const std::string& wanted) const;

  std::string key{};
  std::string where{};
  std::string text{};  // empty for a list
  std::string toml{};  // the value as TOML writes it
  std::optional<double> as_number{};
  std::filesystem::path folder{};
  std::string entry{};  // within a [[list]], the place where its entry begins

 private:
  [[nodiscard]] std::int64_t whole_number(std::int64_t min, std::int64_t max) const;
};

// Whether it is fit to be kept and shown.
bool is_name(std::string_view text);

// The text of a TOML file, as UTF-8.
std::string read_toml_text(const std::string& path, const std::string& encoding);
// In the order written. `path` is where the text came from.
std::vector<Setting> parse_settings(std::string text, const std::string& path);
// `assignment` is KEY=VALUE, as given to `option`.
Setting parse_assignment(const std::string& option, const std::string& assignment);
std::string key_of(const std::string& assignment);
std::string toml_string(std::string_view text);

// A key in lower case, taken apart. A name may have dots of its own, as in table.sales.orders.fallback.
struct KeyParts {
  explicit KeyParts(std::string_view key);

  [[nodiscard]] std::string pattern() const { return with_name("NAME"); }
  [[nodiscard]] std::string plain() const { return with_name(name); }

  std::string section;
  std::string name;
  std::string last;

 private:
  [[nodiscard]] std::string with_name(const std::string& part) const;
};

// Names the nearest of the `known` patterns, and the page that lists them.
[[noreturn]] void refuse_unknown_key(const Setting& setting, std::span<const std::string> known,
                                     std::string_view page);

}  // namespace ampflow::traces
