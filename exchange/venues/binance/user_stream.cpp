#include "exchange/venues/binance/user_stream.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"

namespace lockstep::binance {

UserStream::UserStream(Wire& wire, SignedRest& rest, Listener listener)
    : wire_(wire), rest_(rest), listener_(std::move(listener)) {}

void UserStream::pump() {
  constexpr Millis time_to_subscribe = 15 * millis_per_second;
  if (is_subscribed() || wire_.now() < due_) return;
  if (state_ == State::opening) {
    replace("the subscription was not answered");
    return;
  }
  // A ban covers this host too, and grows with each attempt.
  if (!rest_.venue_time() || !rest_.trouble().empty()) return;
  state_ = State::opening;
  due_ = wire_.now() + time_to_subscribe;
  wire_.open_stream({.target = "/ws-api/v3?returnRateLimits=false"},
                    {.opened = [this] { subscribe(); },
                     .received =
                         [this](const std::string& text) {
                           receive(text);
                           listener_.after_event();
                         },
                     .lost =
                         [this](const TransportError& error) {
                           replace(error.what(),
                                   std::chrono::milliseconds(error.retry_after).count());
                           listener_.after_event();
                         }});
}

void UserStream::replace(const std::string& cause, Millis wait_at_least) {
  // The venue bans those who connect too often, so a connection must last to count.
  constexpr Millis good_connection = 10 * millis_per_second;
  if (is_subscribed() && wire_.now() - subscribed_at_ > good_connection) backoff_.reset();
  wire_.close_stream();
  state_ = State::closed;
  due_ = wire_.now() + std::max<Millis>(backoff_.next().count(), wait_at_least);
  trouble_ = "the account's stream is down: " + cause;
}

void UserStream::subscribe() {
  const auto now = rest_.venue_time();
  if (!now) {
    replace("the venue's clock is being read again");
    return;
  }
  wire_.write_stream(
      fmt::format(R"({{"id":1,"method":"userDataStream.subscribe.signature","params":{}}})",
                  rest_.stream_credentials(*now)));
}

void UserStream::receive(const std::string& text) {
  UserFrame frame;
  try {
    frame = parse_user_frame(text);
  } catch (const BadPayload& error) {
    replace(fmt::format("it sent a malformed event ({})", error.what()));
    return;
  }
  if (const auto* report = std::get_if<OrderReport>(&frame)) listener_.order(*report);
  if (const auto* answer = std::get_if<RequestAnswered>(&frame)) handle(*answer);
  if (const auto* ending = std::get_if<StreamEnding>(&frame)) replace("it sent " + ending->event);
  if (std::holds_alternative<BalanceMoved>(frame)) listener_.reconcile();
}

void UserStream::handle(const RequestAnswered& answer) {
  if (is_subscribed()) return;
  if (answer.status == 200) {
    state_ = State::subscribed;
    subscribed_at_ = wire_.now();
    trouble_.clear();
    listener_.reconcile();
    return;
  }
  const auto now = rest_.venue_time();
  replace(fmt::format("the subscription was refused with {}, {}", answer.error.code,
                      excerpt(answer.error.message)),
          answer.retry_at && now ? *answer.retry_at - *now : 0);
  if (answer.error.code == timestamp_refused) rest_.doubt_clock();
}

}  // namespace lockstep::binance
