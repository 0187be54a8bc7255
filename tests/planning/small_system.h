#pragma once
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/support/workspace.h"

namespace ampflow::test {

inline testing::AssertionResult holds(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

// A workspace with system.toml: 4 nodes of 2 AMPs and 16 cores, and messages too quick to matter.
class SmallSystem : public testing::Test {
 protected:
  SmallSystem() { write_system(""); }

  void write_system(const std::string& more) const {
    work_.write("system.toml",
                "bynet.latency_us = 1\n[system]\nnodes = 4\namps_per_node = 2\ncores_per_node = 16\n" + more);
  }
  // `columns` are those after request and at_s.
  void write_trace(const std::string& columns, const std::string& rows) const {
    work_.write("trace.csv", "request,at_s," + columns + "\n" + rows);
  }
  // One-step requests, `gap_s` apart. {} in `cells` stands for the request's number.
  static std::string requests(const std::string& id, int count, double from_s, double gap_s,
                              const std::string& cells) {
    std::string rows;
    for (int index = 0; index < count; ++index) {
      rows += fmt::format("{}{},{:.4f},{}\n", id, index, from_s + index * gap_s,
                          replaced(cells, "{}", fmt::to_string(index)));
    }
    return rows;
  }

  Workspace work_;
};

}  // namespace ampflow::test
