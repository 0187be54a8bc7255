#pragma once
#include <cstdint>
#include <unordered_map>

#include "traces/log/records.h"

namespace ampflow::traces {

// Finds requests that two files have at different times, as exports from sessions in different time zones
// do. It remembers an even sample of the ids, of bounded size.
class ShiftedCopies {
 public:
  struct Original {
    Nanos start_ns;
    Nanos cpu_ns;
    std::uint16_t file;
  };

  // For a request with an exact id, of which `id` is the id_key(). Returns the same request in an earlier
  // file, if that has it whole quarters of an hour away; or else null.
  const Original* add(std::uint64_t id, const LoggedRequest& request);

 private:
  std::unordered_map<std::uint64_t, Original> sample_;
  std::uint64_t mask_ = 0;  // the ids in the sample have none of these bits
};

}  // namespace ampflow::traces
