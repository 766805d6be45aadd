#include "daemon/workers/link.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace lockstep {

Link::Link(MessageBuffer& buffer, End end, std::function<void()> on_tick)
    : buffer_(&buffer), own_(static_cast<std::uint32_t>(end)), on_tick_(std::move(on_tick)) {}

void Link::send(std::string_view message) {
  for (;;) {
    const std::size_t size = message.copy(buffer_->bytes.data(), buffer_->bytes.size());
    message.remove_prefix(size);
    buffer_->size = size;
    buffer_->left = message.size();
    hand_over();
    if (message.empty()) return;
    await_turn();
  }
}

std::string Link::receive() {
  std::string message;
  for (;;) {
    await_turn();
    // A strategy that writes astray may have overwritten the size.
    message.append(buffer_->bytes.data(), std::min(buffer_->size, buffer_->bytes.size()));
    if (buffer_->left == 0) return message;
    hand_over();
  }
}

void Link::hand_over() {
  const std::uint32_t other = 1 - own_;
  buffer_->turn = other;
  if (buffer_->is_asleep.at(other)) syscall(SYS_futex, &buffer_->turn, FUTEX_WAKE, 1);
}

void Link::await_turn() {
  if (spin()) return;
  const timespec one_tick{.tv_nsec = std::chrono::nanoseconds(tick).count()};
  buffer_->is_asleep.at(own_) = true;
  for (std::uint32_t turn = buffer_->turn; turn != own_; turn = buffer_->turn) {
    syscall(SYS_futex, &buffer_->turn, FUTEX_WAIT, turn, on_tick_ ? &one_tick : nullptr);
    if (on_tick_ && buffer_->turn != own_) on_tick_();
  }
  buffer_->is_asleep.at(own_) = false;
}

/// Spinning pays only while the other end has a core and answers soon, so each failure halves how
/// often it is tried.
bool Link::spin() {
  constexpr std::chrono::microseconds longest{200};
  constexpr int most_back_off = 255;
  if (waits_without_spinning_ > 0) {
    --waits_without_spinning_;
    return false;
  }
  const auto until = std::chrono::steady_clock::now() + longest;
  while (buffer_->turn != own_) {
    if (std::chrono::steady_clock::now() < until) continue;
    waits_without_spinning_ = back_off_;
    back_off_ = std::min(2 * back_off_ + 1, most_back_off);
    return false;
  }
  back_off_ = 0;
  return true;
}

}  // namespace lockstep
