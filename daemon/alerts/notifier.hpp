#pragma once

#include <atomic>
#include <list>

#include "daemon/alerts/channel.hpp"
#include "exchange/transport/event_loop.hpp"

namespace lockstep {

/// Sends alerts from a thread of its own, so that no receiver can delay trading. Each channel gets
/// at most one message in `pace`, with all that has gathered meanwhile.
class Notifier {
 public:
  explicit Notifier(AlertConfig config, SteadyClock::duration pace = std::chrono::seconds(3));
  /// Gives what is still waiting a few seconds.
  ~Notifier();
  Notifier(const Notifier&) = delete;
  Notifier& operator=(const Notifier&) = delete;

  /// Returns at once. Any thread may call it.
  void send(Topic topic, std::string_view text);

 private:
  class Outbox;

  Task<> hand_in(Alert alert);

  AlertConfig config_;
  EventLoop loop_;
  std::atomic<std::size_t> undelivered_ = 0;
  std::list<Outbox> outboxes_;
};

}  // namespace lockstep
