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
  /// It sends nothing further.
  void retire() { deadline_ = SteadyClock::time_point(); }

  bool is_sending() const { return is_sending_; }
  const Backlog& backlog() const { return backlog_; }
  /// For the operator, in sentences.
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
  std::string failure_;  ///< Of the latest message.
  Backoff backoff_;
  SteadyClock::time_point rest_until_;   ///< By the pace or the backoff.
  SteadyClock::time_point quiet_until_;  ///< As the receiver has asked.
  std::optional<SteadyClock::time_point> deadline_;
  int failures_ = 0;         ///< In a row, and since hurry().
  bool is_hurried_ = false;  ///< The next message skips the rest.
  bool is_sending_ = false;
};

}  // namespace lockstep
