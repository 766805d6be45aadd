#include "exchange/venues/binance/user_stream.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/time/time.hpp"

namespace lockstep::binance {

UserStream::UserStream(BrokerTransport& transport, gateway::RequestQueue& requests,
                       const SpotProtocol& protocol, Listener listener)
    : transport_(transport),
      requests_(requests),
      protocol_(protocol),
      listener_(std::move(listener)) {}

void UserStream::pump() {
  constexpr Millis time_to_subscribe = 15 * millis_per_second;
  if (session_.is_overdue()) {
    replace("the subscription was not answered");
    return;
  }
  // A ban covers this host too, and grows with each attempt.
  if (!session_.may_open() || !requests_.venue_time() || !requests_.trouble().empty()) return;
  session_.open({.target = "/ws-api/v3?returnRateLimits=false"}, time_to_subscribe,
                {.opened = [this] { subscribe(); },
                 .received =
                     [this](const std::string& text) {
                       receive(text);
                       listener_.after_event();
                     },
                 .lost =
                     [this](const TransportError& error) {
                       replace(error.what(), std::chrono::milliseconds(error.retry_after).count());
                       listener_.after_event();
                     }});
}

void UserStream::replace(const std::string& cause, Millis wait_at_least) {
  session_.drop(wait_at_least);
  trouble_ = "the account's stream is down: " + cause;
}

void UserStream::subscribe() {
  const auto now = requests_.venue_time();
  if (!now) {
    replace("the venue's clock is being read again");
    return;
  }
  transport_.write_stream(protocol_.subscription(*now));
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
    session_.establish(transport_.now());
    // The stream has no heartbeat, so a quiet account is silent for any length of time.
    session_.set_deadline(end_of_time);
    trouble_.clear();
    listener_.reconcile();
    return;
  }
  const auto now = requests_.venue_time();
  replace(fmt::format("the subscription was refused with {}, {}", answer.error.code,
                      excerpt(answer.error.message)),
          answer.retry_at && now ? *answer.retry_at - *now : 0);
  if (answer.error.code == timestamp_refused) requests_.doubt_clock();
}

}  // namespace lockstep::binance
