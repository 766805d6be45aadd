#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "daemon/alerts/channel.hpp"

namespace lockstep {

/// The alerts that one channel has still to be sent. A backlog is saved between runs, so it holds
/// no secret.
class Backlog {
 public:
  explicit Backlog(const Channel& channel);
  /// Throws for anything but the result of json().
  explicit Backlog(const Json& json);

  /// Includes the alerts that are under way, since they may not arrive.
  Json json() const;
  bool is_worth_keeping() const;

  /// Also true when the channel names the Telegram chat to which this backlog has moved.
  bool belongs_to(const Channel& channel) const;
  /// The backlog must belong to the channel.
  void configure(const Channel& channel);
  void move_to(std::string chat) { chat_ = std::move(chat); }
  const std::string& configured_chat() const { return configured_chat_; }
  const std::string& chat() const { return chat_; }

  bool empty() const { return waiting_.empty(); }
  void add(Alert alert);
  /// Takes as many alerts as fit in a message. They are under way until settle() or put_back().
  std::vector<Alert> take_batch(bool prefers_newest);
  void settle();
  void put_back();

 private:
  void drop_excess();

  std::string receiver_;  ///< A digest of the channel's address, which is secret.
  std::string configured_chat_;
  std::string chat_;
  std::deque<Alert> waiting_;
  std::vector<Alert> under_way_;
  bool took_newest_ = false;
  std::size_t dropped_ = 0;
  std::size_t dropped_under_way_ = 0;  ///< The drops that the batch under way reports.
};

}  // namespace lockstep
