#pragma once
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "traces/aft/layout.h"

namespace ampflow::traces::aft {

// A column of numbers, unpacked as far as its byte planes, which are small enough to stay in the cache.
// Every value in it has been checked against its range.
class NumberColumn {
 public:
  [[nodiscard]] bool is_constant() const { return plane_count_ == 0; }
  [[nodiscard]] std::uint64_t lowest() const { return base_; }
  [[nodiscard]] std::uint64_t at(std::size_t row) const;

  // Sets a member of each record, from row `first` on.
  template <class Record, class Owner, class Value>
  void fill(std::size_t first, std::span<Record> records, Value Owner::* member) const {
    with_plane_count([&](auto planes) {
      // Copies, which the stores below cannot alias.
      const std::uint8_t* bytes = planes_.data() + first;
      const std::size_t rows = rows_;
      const std::uint64_t base = base_;
      const std::uint64_t unit = unit_;
      for (Record& record : records)
        record.*member = from_word<Value>(base + unit * join(bytes++, rows, planes));
    });
  }

 private:
  friend class ColumnReader;

  static std::uint64_t join(const std::uint8_t* low_byte, std::size_t rows, int planes) {
    std::uint64_t units = 0;
    for (int plane = 0; plane < planes; ++plane)
      units |= std::uint64_t{low_byte[plane * rows]} << (8 * plane);
    return units;
  }

  // The usual counts become constants, so that the loop over the planes is unrolled.
  void with_plane_count(auto call) const {
    if (plane_count_ == 1) return call(std::integral_constant<int, 1>());
    if (plane_count_ == 2) return call(std::integral_constant<int, 2>());
    if (plane_count_ == 3) return call(std::integral_constant<int, 3>());
    if (plane_count_ == 4) return call(std::integral_constant<int, 4>());
    call(plane_count_);
  }

  [[nodiscard]] bool lies_in(Range range) const;

  std::size_t rows_ = 0;
  std::uint64_t base_ = 0;
  std::uint64_t unit_ = 1;
  int plane_count_ = 0;
  std::vector<std::uint8_t> planes_;
};

// Finds and unpacks the named columns of a frame. Those that nobody asks for are never unpacked.
// Throws InputError for one that is malformed or out of range.
class ColumnReader {
 public:
  explicit ColumnReader(std::string file);

  // `columns` must outlive the calls that follow.
  void open(std::string_view columns);
  [[nodiscard]] bool has(std::string_view name) const { return body_of(name).has_value(); }

  // An absent column is all `fallback`.
  void read_numbers(std::string_view name, std::size_t rows, Range range, std::uint64_t fallback,
                    NumberColumn& column);
  std::vector<double> read_doubles(std::string_view name, std::size_t rows_max);
  // UTF-8 values, each ended by a NUL; nothing if the column is absent.
  void read_text(std::string_view name, std::string& text);
  std::vector<std::string> read_texts(std::string_view name, std::size_t rows_max);

  // A visitor for layout.h, which sets the members of records that hold their defaults.
  template <class Record>
  auto members_of(std::span<Record> records) {
    return [this, records](std::string_view name, auto member, Range range) {
      if (records.empty()) return;
      using Value = std::remove_reference_t<decltype(records[0].*member)>;
      NumberColumn column;
      read_numbers(name, records.size(), range, to_word(records[0].*member), column);
      for (std::size_t row = 0; row < records.size(); ++row)
        records[row].*member = from_word<Value>(column.at(row));
    };
  }
  template <class Record>
  auto members_of_one(Record& record) {
    return members_of(std::span(&record, 1));
  }

  void require(bool sound, std::string_view column) const {
    if (!sound) refuse(column);
  }

 private:
  [[noreturn]] void refuse(std::string_view column) const;
  [[nodiscard]] std::optional<std::string_view> body_of(std::string_view name) const;
  std::string_view cut(std::string_view& bytes, std::size_t count) const;
  template <class Number>
  Number cut_number(std::string_view& bytes) const;
  void unpack(std::string_view name, std::string_view& body, void* to, std::size_t size);

  std::string file_;
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::vector<std::pair<std::string_view, std::string_view>> bodies_;  // by name
};

}  // namespace ampflow::traces::aft
