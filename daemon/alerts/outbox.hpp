#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "daemon/alerts/backlog.hpp"
#include "daemon/alerts/delivery.hpp"
#include "exchange/transport/backoff.hpp"
#include "exchange/transport/http_client.hpp"

namespace lockstep {

/// Delivers one channel's backlog, with at most one message in `pace`. It belongs to one loop.
class Outbox : public std::enable_shared_from_this<Outbox> {
 public:
  /// `on_change` is called when backlog() or problems() may have changed.
  Outbox(Executor executor, Backlog backlog, SteadyClock::duration pace,
         std::function<void()> on_change);

  /// Takes a channel that the backlog belongs to, and starts to deliver.
  void configure(const Channel& channel, const AlertConfig& config);
  void add(const Alert& alert);
  /// The run ends by `deadline`: the newest alerts go at once, and a few failures end the attempts.
  void hurry(SteadyClock::time_point deadline);
  /// Stops all further sending.
  void retire() { deadline_ = SteadyClock::time_point(); }

  bool is_sending() const { return is_sending_; }
  const Backlog& backlog() const { return backlog_; }
  /// Says in sentences why alerts are not arriving as configured.
  std::vector<std::string> problems() const;

 private:
  static Task<> send_all(std::shared_ptr<Outbox> self);
  void start();
  SteadyClock::time_point next_attempt() const;
  bool goes_on() const;
  Task<Receipt> attempt();
  void take(const Receipt& receipt);

  Executor executor_;
  Backlog backlog_;
  SteadyClock::duration pace_;
  std::function<void()> on_change_;
  Channel channel_;
  std::string sender_;
  std::shared_ptr<HttpClient> client_;
  std::string failure_;  ///< Why the latest message was not taken.
  Backoff backoff_;
  SteadyClock::time_point rest_until_;   ///< The pace or the backoff sets this.
  SteadyClock::time_point quiet_until_;  ///< The receiver has asked for this.
  std::optional<SteadyClock::time_point> deadline_;
  int failures_ = 0;         ///< Failures in a row. hurry() resets the count.
  bool is_hurried_ = false;  ///< The next message ignores `rest_until_`.
  bool is_sending_ = false;
};

}  // namespace lockstep
