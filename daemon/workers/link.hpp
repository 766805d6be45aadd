// Passes messages between two processes, through memory that they share. A pipe would put both to
// sleep for every candle of a replay, which takes longer than trading it.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace lockstep {

struct MessageBuffer {
  std::atomic<std::uint32_t> turn = 0;  ///< The end that may use the other members.
  std::array<std::atomic<bool>, 2> is_asleep{};
  std::size_t size = 0;
  std::size_t left = 0;  ///< How many bytes of the message follow this part.
  std::array<char, std::size_t{1} << 18U> bytes;
};

/// One end of the link. The two ends send in turns, and the daemon's begins.
class Link {
 public:
  enum class End : std::uint8_t { daemon, worker };

  static constexpr std::chrono::milliseconds tick{20};

  /// `on_tick` is called after each tick of waiting, and may throw to give up.
  Link(MessageBuffer& buffer, End end, std::function<void()> on_tick = {});

  void send(std::string_view message);
  std::string receive();

 private:
  void hand_over();
  void await_turn();
  bool spin();

  MessageBuffer* buffer_;
  std::uint32_t own_;
  std::function<void()> on_tick_;
  int back_off_ = 0;
  int waits_without_spinning_ = 0;
};

}  // namespace lockstep
