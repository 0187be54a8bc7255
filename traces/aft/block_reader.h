#pragma once
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/request.h"
#include "traces/aft/column_reader.h"

namespace ampflow::traces::aft {

// Turns the blocks of a binary trace, one after another, into batches that the engine can trust.
class BlockReader {
 public:
  BlockReader(ColumnReader& columns, const TraceNames& names) : columns_(columns), names_(names) {}

  // Unpacks the block that `columns` has open.
  void open(bool with_labels);
  [[nodiscard]] bool done() const { return next_.requests == size_.requests; }
  // Replaces `batch` with the next requests of the block.
  void read(RequestBatch& batch);

  // Of all that has been read.
  [[nodiscard]] const Totals& totals() const { return totals_; }

 private:
  // The columns of one kind of record. Those that are constant are copied from `common`.
  template <class Record>
  struct Table {
    Record common{};
    std::vector<NumberColumn> columns;
  };

  template <class Record>
  auto opener(Table<Record>& table, std::size_t rows);
  void open_labels();
  std::size_t read_requests(std::vector<Request>& requests);
  void check_steps(const RequestBatch& batch) const;
  void read_labels(RequestBatch& batch);

  ColumnReader& columns_;
  const TraceNames& names_;
  Totals totals_;
  std::uint32_t sessions_ = 0;

  BlockSize size_;
  BlockSize next_;
  Table<StoredRequest> requests_;
  Table<Step> steps_;
  bool has_id_numbers_ = false;
  NumberColumn id_numbers_;
  std::size_t labels_used_ = 0;  // those after these are empty throughout the block
  std::array<std::string, kLabels> labels_;
  std::array<std::string_view, kLabels> unread_labels_;
};

}  // namespace ampflow::traces::aft
