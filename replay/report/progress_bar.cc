#include "replay/report/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace ampflow::report {

using std::chrono::milliseconds;

ProgressBar::ProgressBar()
    : wanted_(isatty(STDERR_FILENO) != 0), next_drawing_(Clock::now() + milliseconds(500)) {}

void ProgressBar::show(std::string_view activity, double done) {
  constexpr int kWidth = 40;
  if (!wanted_ || Clock::now() < next_drawing_) return;
  next_drawing_ = Clock::now() + milliseconds(100);
  done = std::min(done, 1.0);
  const std::string filled(static_cast<std::size_t>(done * kWidth), '#');
  static_cast<void>(std::fputs(
      fmt::format("\r{:<9} [{:<{}}] {:3.0f}%", activity, filled, kWidth, 100 * done).c_str(), stderr));
  drawn_ = true;
}

void ProgressBar::wipe() {
  if (std::exchange(drawn_, false)) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

}  // namespace ampflow::report
