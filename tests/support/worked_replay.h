#pragma once
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/workspace.h"

namespace ampflow::test {

// For replays small enough to work out on paper: one node of two AMPs, CPU to spare, and messages of 1 us.
class WorkedReplay : public testing::Test {
 protected:
  static constexpr double kMessages = 0.001;  // more than all the latencies of any of them

  // `count` rows, with {} standing for each one's number.
  static std::string times(int count, const std::string& row) {
    std::string rows;
    for (int number = 0; number < count; ++number) rows += replaced(row, "{}", std::to_string(number)) + "\n";
    return rows;
  }

  void replay(const std::string& trace, const std::string& settings = "") {
    work_.write("trace.csv", trace);
    work_.write("base.toml",
                "bynet.latency_us = 1\n[system]\nnodes = 1\namps_per_node = 2\ncores_per_node = 1000\n");
    work_.write("change.toml", replaced(settings, ";", "\n"));
    result_ = work_.json("replay trace.csv --system base.toml --change change.toml --out out")["result"];
    requests_ = work_.read_csv("out/requests.csv");
  }

  [[nodiscard]] double result(const std::string& path) const {
    return result_.at(nlohmann::json::json_pointer("/" + path));
  }

  [[nodiscard]] const CsvRow& row_of(const std::string& request) const {
    const auto row =
        std::ranges::find(requests_, request, [](const CsvRow& one) { return one.at("QueryID"); });
    return requests_.at(row - requests_.begin());
  }
  [[nodiscard]] double of(const std::string& request, const std::string& column = "ResponseTime") const {
    return std::stod(row_of(request).at(column));
  }

  Workspace work_;
  nlohmann::json result_;
  std::vector<CsvRow> requests_;
};

}  // namespace ampflow::test
