#pragma once
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "core/request.h"
#include "core/system.h"
#include "hashmap/clusters.h"

namespace ampflow::hashmap {

struct Route {
  std::uint32_t row_hash = 0;
  std::uint16_t amp = 0;  // that the step's `amp` or `key` names
  // For a row, the AMP with its fallback copy; for a lock step, the table's proxy AMP.
  std::uint16_t other_amp = 0;
};

class Router {
 public:
  explicit Router(const System& system) : system_(system), map_of_table_(system.tables.size()) {}

  // Replaces `routes` with one for each step. The keys of the batch are hashed together.
  void route(std::span<const Step> steps, std::vector<Route>& routes);
  // The same for a step whose key has been hashed.
  Route route_one(const Step& step, std::uint32_t row_hash);
  // The same for rows of one table.
  void route_rows(std::uint16_t table, std::span<const std::uint32_t> row_hashes, std::vector<Route>& routes);

 private:
  // The first so many AMPs of the system.
  struct Map {
    int amps;
    Clusters clusters;
    std::vector<std::uint16_t> owners{};  // by bucket; made for the first key, as many traces have none
  };

  Map& map_of(std::uint16_t table);
  Route route_row(Map& map, std::uint32_t row_hash) const;

  const System& system_;
  std::map<int, Map> maps_;
  std::vector<Map*> map_of_table_;
  std::vector<std::uint32_t> hashes_;
};

}  // namespace ampflow::hashmap
