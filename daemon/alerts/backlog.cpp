#include "daemon/alerts/backlog.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

std::string digest_of(const Channel& channel) {
  constexpr std::size_t enough = 16;
  return sha256_of(fmt::format("{} {}{}", name_of(channel.kind), channel.host.address.text(),
                               channel.target.reveal()))
      .substr(0, enough);
}

bool is_trade(const Alert& alert) { return alert.topic == Topic::trades; }

}  // namespace

Backlog::Backlog(const Channel& channel)
    : receiver_(digest_of(channel)), configured_chat_(channel.chat), chat_(channel.chat) {}

Backlog::Backlog(const Json& json)
    : receiver_(json.at("receiver").get<std::string>()),
      configured_chat_(json.at("configured_chat").get<std::string>()),
      chat_(json.at("chat").get<std::string>()),
      dropped_(json.at("dropped").get<std::size_t>()) {
  for (const Json& alert : json.at("alerts")) {
    const auto time = parse_time(alert.at("time").get<std::string>());
    if (!time) throw InputError("an alert has no time");
    add({from_name<Topic>(alert.at("topic").get<std::string>()), *time, alert.at("text")});
  }
}

Json Backlog::json() const {
  Json alerts = Json::array();
  const auto append = [&](const Alert& alert) {
    alerts.push_back(
        {{"topic", name_of(alert.topic)}, {"time", format_time(alert.time)}, {"text", alert.text}});
  };
  std::ranges::for_each(under_way_, append);
  std::ranges::for_each(waiting_, append);
  return {{"receiver", receiver_},
          {"configured_chat", configured_chat_},
          {"chat", chat_},
          {"dropped", dropped_},
          {"alerts", alerts}};
}

bool Backlog::is_worth_keeping() const {
  return !waiting_.empty() || !under_way_.empty() || chat_ != configured_chat_;
}

bool Backlog::belongs_to(const Channel& channel) const {
  return receiver_ == digest_of(channel) &&
         (channel.chat == configured_chat_ || channel.chat == chat_);
}

void Backlog::configure(const Channel& channel) { configured_chat_ = channel.chat; }

void Backlog::add(Alert alert) {
  alert.text.resize(std::min(alert.text.size(), Channel::longest_text));
  waiting_.push_back(std::move(alert));
  drop_excess();
}

void Backlog::drop_excess() {
  constexpr std::size_t most_waiting = 200;
  for (; waiting_.size() > most_waiting; ++dropped_) {
    // A flood of trades must not push out a guard.
    const auto trade = std::ranges::find_if(waiting_, is_trade);
    waiting_.erase(trade == waiting_.end() ? waiting_.begin() : trade);
  }
}

std::vector<Alert> Backlog::take_batch(bool prefers_newest) {
  // This leaves room for the line's end, and for the time that is put before a late alert.
  constexpr std::size_t margin = 30;
  took_newest_ = prefers_newest;
  if (prefers_newest) std::ranges::reverse(waiting_);
  for (std::size_t length = 0; !waiting_.empty();) {
    // Trades come last, so that no alarm waits behind them.
    auto next = std::ranges::find_if_not(waiting_, is_trade);
    if (next == waiting_.end()) next = waiting_.begin();
    length += next->text.size() + margin;
    if (length > Channel::longest_text && !under_way_.empty()) break;
    under_way_.push_back(std::move(*next));
    waiting_.erase(next);
  }
  if (prefers_newest) {
    std::ranges::reverse(waiting_);
    std::ranges::reverse(under_way_);
  }
  std::vector<Alert> batch = under_way_;
  dropped_under_way_ = dropped_;
  if (dropped_ > 0) {
    batch.push_back({Topic::outages, wall_time(),
                     fmt::format("{} alerts were dropped, as too many were waiting", dropped_)});
  }
  return batch;
}

void Backlog::settle() {
  under_way_.clear();
  dropped_ -= dropped_under_way_;
}

void Backlog::put_back() {
  waiting_.insert(took_newest_ ? waiting_.end() : waiting_.begin(), under_way_.begin(),
                  under_way_.end());
  under_way_.clear();
  drop_excess();
}

}  // namespace lockstep
