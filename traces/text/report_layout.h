#pragma once
#include <optional>
#include <string_view>
#include <vector>

namespace ampflow::traces {

// The columns of a padded report, such as BTEQ prints, with blanks or a | between them.
class ReportLayout {
 public:
  // Empty unless `rule` is a line of dashes, and it or the |s of `titles` show two columns or more.
  static std::optional<ReportLayout> of(std::string_view titles, std::string_view rule);

  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] std::size_t width(std::size_t field) const { return spans_[field].to - spans_[field].from; }
  // Sets the fields that `line` reaches; the last takes all that is left. False if a value strays into a gap.
  bool cut(std::string_view line, std::vector<std::string_view>& fields) const;

 private:
  struct Span {
    std::size_t from;
    std::size_t to;
  };

  template <class OffsetOf>
  bool cut_by(std::string_view line, OffsetOf offset_of, std::vector<std::string_view>& fields) const;

  char separator_ = ' ';
  std::vector<Span> spans_;
};

}  // namespace ampflow::traces
