#include "cli/progress_bar.hpp"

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

ProgressBar::ProgressBar(std::size_t total, std::string unit)
    : total_(total), unit_(std::move(unit)), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::cerr << erase_line;
}

void ProgressBar::show(std::size_t done) {
  constexpr std::size_t width = 24;
  if (!on_terminal_ || done == 0 || Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + std::chrono::milliseconds(100);

  const double seconds = std::chrono::duration<double>(Clock::now() - started_).count();
  const double rate = static_cast<double>(done) / seconds;
  const std::string line =
      fmt::format("[{:<{}}] {:3}%  {}/{} {}  {:.0f}/s  {:.0f} s left",
                  std::string(width * done / total_, '#'), width, 100 * done / total_, done, total_,
                  unit_, rate, static_cast<double>(total_ - done) / rate);
  // A line that wraps cannot be erased.
  std::cerr << erase_line + line.substr(0, terminal_width() - 1);
}

}  // namespace lockstep
