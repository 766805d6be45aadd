#include "base/system/progress_bar.hpp"

#include <iostream>
#include <utility>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace lockstep {
namespace {

constexpr const char* erase_line = "\r\033[K";

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::cerr << erase_line;
}

void ProgressBar::show(double share, std::string_view news) {
  const int width = news.empty() ? 24 : 10;
  if (!on_terminal_ || share <= 0 || Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + std::chrono::milliseconds(100);

  const double seconds = std::chrono::duration<double>(Clock::now() - started_).count();
  const std::string line =
      fmt::format("[{:<{}}] {:3.0f}%  {}, {:.0f} s left{}",
                  std::string(static_cast<std::size_t>(width * share), '#'), width, 100 * share,
                  label_, seconds * (1 - share) / share, news);
  // A line that wraps cannot be erased.
  std::cerr << erase_line + line.substr(0, terminal_width() - 1);
}

}  // namespace lockstep
