#pragma once
#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <system_error>

namespace ampflow::traces {

struct FileCloser {
  void operator()(std::FILE* file) const {
    if (file != stdin) static_cast<void>(std::fclose(file));
  }
};
// Whoever writes one that matters flushes it first, and checks that.
using File = std::unique_ptr<std::FILE, FileCloser>;

inline std::string last_os_error() { return std::generic_category().message(errno); }

}  // namespace ampflow::traces
