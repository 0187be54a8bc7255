#pragma once
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traces/aft/frames.h"
#include "traces/aft/layout.h"

namespace ampflow::traces::aft {

// Gathers the named columns of one frame. Throws InputError for a value that no reader would accept.
class ColumnWriter {
 public:
  ColumnWriter();

  // Uses `words` as scratch space.
  void add_words(std::string_view name, std::span<std::uint64_t> words, Range range);
  void add_doubles(std::string_view name, std::span<const double> values);
  // Each value in `text` is ended by a NUL.
  void add_text(std::string_view name, std::string_view text);
  void add_texts(std::string_view name, std::span<const std::string> values);

  // A visitor for layout.h, which adds a column for each member that is not its default in every record.
  template <class Record>
  auto members_of(std::span<const Record> records) {
    return [this, records](std::string_view name, auto member, Range range) {
      const Record defaults{};
      if (std::ranges::all_of(records, [&](const Record& one) { return one.*member == defaults.*member; }))
        return;
      words_.resize(records.size());
      std::ranges::transform(records, words_.begin(),
                             [&](const Record& one) { return to_word(one.*member); });
      add_words(name, words_, range);
    };
  }
  template <class Record>
  auto members_of_one(const Record& record) {
    return members_of(std::span(&record, 1));
  }

  // Writes the columns as a frame, and starts afresh.
  void write(FrameKind kind, FrameWriter& frames);

 private:
  void append_packed(std::string_view bytes);
  void end_column(std::string_view name);

  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> zstd_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::string columns_;
  std::string body_;
  std::string plane_;
  std::string packed_;
  std::vector<std::uint64_t> words_;
};

}  // namespace ampflow::traces::aft
