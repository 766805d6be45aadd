#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "daemon/alerts/channel.hpp"

namespace lockstep {

/// What one channel has still to be told, and where. It outlasts a run, and holds no secret.
class Backlog {
 public:
  explicit Backlog(const Channel& channel);
  /// Throws for anything but the result of json().
  explicit Backlog(const Json& json);

  /// With the alerts that are under way, since they may not arrive.
  Json json() const;
  bool is_worth_keeping() const;

  /// Also when the channel names the chat that this one has moved to.
  bool belongs_to(const Channel& channel) const;
  /// For a channel that it belongs to.
  void configure(const Channel& channel);
  void move_to(std::string chat) { chat_ = std::move(chat); }
  const std::string& configured_chat() const { return configured_chat_; }
  const std::string& chat() const { return chat_; }

  bool empty() const { return waiting_.empty(); }
  void add(Alert alert);
  /// As many as fit in a message. They are under way until settle() or put_back().
  std::vector<Alert> take_batch(bool prefers_newest);
  void settle();
  void put_back();

 private:
  void drop_excess();

  std::string receiver_;  ///< A digest of its address.
  std::string configured_chat_;
  std::string chat_;
  std::deque<Alert> waiting_;
  std::vector<Alert> under_way_;
  bool took_newest_ = false;
  std::size_t dropped_ = 0;
  std::size_t dropped_under_way_ = 0;  ///< How many of them the batch reports.
};

}  // namespace lockstep
