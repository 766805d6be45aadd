#include "exchange/binance/signed_rest.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "exchange/binance/account_protocol.hpp"

namespace lockstep::binance {
namespace {

bool is_among(int code, std::initializer_list<int> codes) {
  return std::ranges::find(codes, code) != codes.end();
}

bool refuses_key(const HttpResponse& reply) {
  return reply.status == 401 ||
         is_among(parse_error(reply.body).code, {-1002, -1022, -2014, -2015});
}

Answer answer_of(const Wire::Outcome& outcome) {
  if (!outcome.reply) return {.kind = Answer::Kind::unknown, .cause = outcome.failure};
  const HttpResponse& reply = *outcome.reply;
  if (reply.status == 200) return {.body = reply.body};
  const ErrorReply error = parse_error(reply.body);
  const bool is_clear = reply.status / 100 == 4 && reply.status != 408 &&
                        !is_among(error.code, {0, -1000, -1001, -1006, -1007});
  return {.kind = is_clear ? Answer::Kind::refused : Answer::Kind::unknown,
          .error = error,
          .cause = describe_refusal(reply)};
}

void hand_over(const Call& call, const Answer& answer) {
  try {
    call.answered(answer);
  } catch (const BadPayload& error) {
    call.answered({.kind = Answer::Kind::unknown,
                   .cause = fmt::format("the reply is malformed ({})", error.what()),
                   .signed_at = answer.signed_at});
  }
}

}  // namespace

SignedRest::SignedRest(Wire& wire, const AccountConfig& account, std::function<void()> after_reply)
    : wire_(wire),
      account_(account),
      signer_(account.api_secret),
      after_reply_(std::move(after_reply)) {}

void SignedRest::call(Call call) {
  const Place place{call.urgency, ++calls_};
  queue_.emplace(place, Waiting{std::move(call), wire_.now()});
}

std::optional<Millis> SignedRest::venue_time() const {
  return offset_ ? std::optional(wire_.now() + *offset_) : std::nullopt;
}

std::string SignedRest::stream_credentials(Millis timestamp) const {
  const std::string& key = account_.api_key.reveal();
  const std::string signature = signer_.sign(
      fmt::format("apiKey={}&recvWindow={}&timestamp={}", key, account_.recv_window, timestamp));
  return fmt::format(R"({{"apiKey":"{}","recvWindow":{},"timestamp":{},"signature":"{}"}})", key,
                     account_.recv_window, timestamp, signature);
}

void SignedRest::pump() {
  constexpr int most_under_way = 8;
  constexpr int kept_for_exits = 2;
  drop_lapsed();
  if (wire_.now() < quiet_until_) return;
  for (auto next = queue_.begin(); next != queue_.end() && offset_;) {
    const Call& call = next->second.call;
    if (under_way_ >= most_under_way - (call.urgency == Urgency::exit ? 0 : kept_for_exits)) break;
    const Millis now = wire_.now() + *offset_;
    const auto current = next++;
    const Cost cost{call.cost.weight, call.cost.orders + call.orders_after};
    if ((call.method == "GET" || may_write_) &&
        limiter_.allows(cost, call.urgency, now,
                        call.urgency == Urgency::exit ? 0 : promised_orders_)) {
      send(queue_.extract(current), now);
    }
  }
  if (!reading_clock_ && (!offset_ || wire_.now() >= clock_due_)) read_clock();
}

/// An entry was sized at a price that does not last.
void SignedRest::drop_lapsed() {
  const auto is_lapsed = [&](Queue::iterator next) {
    return next != queue_.end() && next->first.first == Urgency::entry &&
           wire_.now() - next->second.since > account_.recv_window;
  };
  for (auto next = queue_.lower_bound({Urgency::entry, 0}); is_lapsed(next);) {
    const auto node = queue_.extract(next++);
    hand_over(node.mapped().call,
              {.kind = Answer::Kind::lapsed,
               .cause = "it could not be sent in time: " +
                        (trouble_.empty() ? "the rate limits had no room" : trouble_)});
  }
}

/// Often enough to keep a connection open as well.
void SignedRest::read_clock() {
  constexpr Millis between_readings = 15 * millis_per_second;
  reading_clock_ = true;
  wire_.send({.method = "GET", .target = "/api/v3/time"}, [this](const Wire::Outcome& outcome) {
    reading_clock_ = false;
    const auto take = [this](const Answer& answer) {
      if (answer.kind != Answer::Kind::done) {
        back_off("the venue's clock cannot be read: " + answer.cause);
        return;
      }
      // As of the reply's arrival, so that timestamps err early: one second ahead is refused.
      offset_ = parse_signing_time(answer.body) - wire_.now();
      clock_due_ = wire_.now() + between_readings;
    };
    if (!note_setback(outcome)) hand_over({.answered = take}, answer_of(outcome));
    after_reply_();
  });
}

void SignedRest::send(Queue::node_type node, Millis timestamp) {
  const Call& call = node.mapped().call;
  std::string query;
  for (const auto& [name, value] : call.params) {
    query += fmt::format("{}={}&", name, percent_encode(value));
  }
  query += fmt::format("recvWindow={}&timestamp={}", account_.recv_window, timestamp);
  HttpRequest request{.method = std::string(call.method),
                      .headers = {{"x-mbx-apikey", account_.api_key.reveal()}},
                      .target = fmt::format("/api/v3/{}?{}&signature={}", call.path, query,
                                            percent_encode(signer_.sign(query)))};
  limiter_.spend(call.cost, timestamp);
  ++under_way_;
  promised_orders_ += call.orders_after;
  node.mapped().signed_at = wire_.now();
  wire_.send(std::move(request),
             [this, timestamp,
              sent = std::make_shared<Queue::node_type>(std::move(node))](const auto& outcome) {
               if (outcome.reply) limiter_.observe(outcome.reply->headers, timestamp);
               conclude(std::move(*sent), outcome);
             });
}

void SignedRest::conclude(Queue::node_type node, const Wire::Outcome& outcome) {
  const Call& call = node.mapped().call;
  const std::int64_t promised = call.orders_after;
  const bool is_write = call.method != "GET";
  --under_way_;
  if (note_setback(outcome)) {
    // A key that may read and not trade would otherwise seem mended by each read.
    if (is_write && outcome.reply && refuses_key(*outcome.reply))
      distrust_until_ = wire_.now() + millis_per_minute;
    queue_.insert(std::move(node));
  } else {
    Answer answer = answer_of(outcome);
    answer.signed_at = node.mapped().signed_at;
    if (answer.kind != Answer::Kind::unknown && (is_write || wire_.now() >= distrust_until_)) {
      trouble_.clear();
      backoff_.reset();
    }
    hand_over(call, answer);
  }
  // The successors are asked for in here.
  after_reply_();
  promised_orders_ -= promised;
}

bool SignedRest::note_setback(const Wire::Outcome& outcome) {
  if (!outcome.reply) {
    if (!outcome.may_have_arrived) back_off(outcome.failure, outcome.wait);
    return !outcome.may_have_arrived;
  }
  const HttpResponse& reply = *outcome.reply;
  if (reply.status / 100 != 4) return false;
  const int status = static_cast<int>(reply.status);
  const int code = parse_error(reply.body).code;
  if (code == timestamp_refused) {
    doubt_clock();
    back_off(describe_refusal(reply));
  } else if (is_among(status, {403, 418, 429, 451}) || is_among(code, {-1003, -1015})) {
    back_off(describe_refusal(reply), std::chrono::milliseconds(wait_asked(reply)).count());
  } else if (refuses_key(reply)) {
    back_off(
        "the venue refuses the key; check it, its secret, its permission to trade, its list of "
        "addresses and live.host: " +
        describe_refusal(reply));
  } else {
    return false;
  }
  return true;
}

void SignedRest::back_off(std::string cause, Millis at_least) {
  trouble_ = std::move(cause);
  const Millis now = wire_.now();
  // Calls that failed together count as one failure.
  const Millis wait = now < quiet_until_ ? 0 : backoff_.next().count();
  quiet_until_ = std::max(quiet_until_, now + std::max(wait, at_least));
}

}  // namespace lockstep::binance
