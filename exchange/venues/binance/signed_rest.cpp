#include "exchange/venues/binance/signed_rest.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "exchange/venues/binance/account_protocol.hpp"

namespace lockstep::binance {
namespace {

constexpr const char* no_room_for_orders = "the account's order limit is used up";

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
  const bool is_clear =
      reply.status / 100 == 4 && reply.status != 408 &&
      !is_among(error.code, {0, -1000, -1001, bad_back_end_reply, back_end_timeout});
  return {.kind = is_clear ? Answer::Kind::refused : Answer::Kind::unknown,
          .error = error,
          .cause = describe_refusal(reply)};
}

void hand_over(const Call& call, const Answer& answer) {
  try {
    call.answered(answer);
  } catch (const BadPayload& error) {
    Answer unknown = answer;
    unknown.kind = Answer::Kind::unknown;
    unknown.cause = fmt::format("the reply is malformed ({})", error.what());
    call.answered(unknown);
  }
}

/// Two of the eight requests that may be under way are kept for exits.
int most_under_way(Urgency urgency) { return urgency == Urgency::exit ? 8 : 6; }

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
  answer_overdue();
  drop_lapsed();
  if (wire_.now() < quiet_until_) return;
  if (const auto now = venue_time()) {
    const std::int64_t calls_before = calls_;
    if (count_is_older(account_.reconcile_every)) read_order_count(Urgency::routine, *now);
    send_waiting(*now);
    // A reading of the order count has joined the queue meanwhile.
    if (calls_ != calls_before) send_waiting(*now);
  }
  if (!reading_clock_ && (!offset_ || wire_.now() >= clock_due_)) read_clock();
}

void SignedRest::answer_overdue() {
  for (Sent& sent : under_way_) {
    const Call& call = sent.node.mapped().call;
    if (!call.is_prompt || sent.is_overdue ||
        wire_.now() < sent.signed_at + sent.window + millis_per_second) {
      continue;
    }
    hand_over(call,
              sent.dated({.kind = Answer::Kind::unknown, .cause = "the reply is overdue"}, true));
    sent.is_overdue = true;
  }
}

void SignedRest::drop_lapsed() {
  for (auto next = queue_.begin(); next != queue_.end();) {
    const auto current = next++;
    const auto& [call, since] = current->second;
    // An entry was sized at a price that does not last.
    const bool is_stale =
        call.urgency == Urgency::entry && wire_.now() - since > account_.recv_window;
    if (!is_stale && (!call.is_wanted || call.is_wanted())) continue;
    hand_over(queue_.extract(current).mapped().call,
              {.kind = Answer::Kind::lapsed,
               .cause = "it could not be sent in time: " +
                        (trouble_.empty() ? "the rate limits had no room" : trouble_)});
  }
}

void SignedRest::send_waiting(Millis now) {
  constexpr Millis between_counts = 3 * millis_per_second;
  order_trouble_ = is_paused() ? pause_.cause : "";
  for (auto next = queue_.begin(); next != queue_.end();) {
    const auto current = next++;
    const Call& call = current->second.call;
    const bool is_exit = call.urgency == Urgency::exit;
    if (std::ssize(under_way_) >= most_under_way(call.urgency)) break;
    if (call.method != "GET" && !may_write_) continue;
    if (has_room(call, now)) {
      // The account's other programs use the same count, so a stop is not cancelled on an old one.
      const bool needs_count =
          call.orders_after > 0 && (count_is_older(millis_per_second) ||
                                    limiter_.order_window_ends(counted_->timestamp, now));
      if (needs_count && read_order_count(Urgency::query, now)) continue;
      send(queue_.extract(current), now);
    } else if (call.cost.orders > 1 && !is_paused() &&
               limiter_.allows({.orders = 1}, call.urgency, now)) {
      // The stop of a list must not wait for room for its target.
      hand_over(
          queue_.extract(current).mapped().call,
          {.kind = Answer::Kind::refused, .cause = "the order limit has room for one order only"});
    } else if (call.cost.orders + call.orders_after > 0) {
      // Fills make room before the window ends.
      if (count_is_older(between_counts)) read_order_count(Urgency::query, now);
      if (is_exit && order_trouble_.empty() && !limiter_.allows({0, 1}, call.urgency, now)) {
        order_trouble_ = no_room_for_orders;
      }
    }
  }
}

bool SignedRest::has_room(const Call& call, Millis now) const {
  const Cost cost{call.cost.weight, call.cost.orders + call.orders_after};
  // It is for these that the room was promised.
  const bool is_successor = call.urgency == Urgency::exit && call.cost.orders > 0;
  return (cost.orders == 0 || !is_paused()) &&
         limiter_.allows(cost, call.urgency, now, is_successor ? 0 : promised_orders_);
}

bool SignedRest::count_is_older(Millis age) const {
  return !counted_ || wire_.now() - counted_->heard_at >= age;
}

/// Only if there is weight to spare at that urgency. Returns whether a reading is on its way.
bool SignedRest::read_order_count(Urgency urgency, Millis now) {
  constexpr Cost cost{.weight = 40};
  if (counting_ || !limiter_.limits_orders() || !limiter_.allows(cost, urgency, now))
    return counting_;
  counting_ = true;
  const auto take = [this, now, known = orders_answered_](const Answer& answer) {
    counting_ = false;
    counted_ = {wire_.now(), now};
    if (answer.kind != Answer::Kind::done) return;
    const TextMap counts = parse_order_counts(answer.body);
    limiter_.observe(counts, now);
    limiter_.credit_fills(counts, now, orders_sent_ - known);
    // A refusal that the count explains lasts only as long as the count says.
    if (answer.signed_at >= pause_.since &&
        !limiter_.allows({0, pause_.orders}, Urgency::exit, now)) {
      pause_ = {};
    }
  };
  call({.method = "GET",
        .path = "rateLimit/order",
        .urgency = Urgency::exit,
        .cost = cost,
        .answered = take,
        .is_prompt = true});
  return true;
}

/// Often enough to keep a connection open as well.
void SignedRest::read_clock() {
  constexpr Millis between_readings = 15 * millis_per_second;
  reading_clock_ = true;
  wire_.send({.method = "GET", .target = "/api/v3/time"},
             [this, asked = wire_.now()](const Wire::Outcome& outcome) {
               reading_clock_ = false;
               if (outcome.reply) round_trip_ = wire_.now() - asked;
               const auto take = [this](const Answer& answer) {
                 if (answer.kind != Answer::Kind::done) {
                   back_off("the venue's clock cannot be read: " + answer.cause);
                   return;
                 }
                 // As of the reply's arrival, so that timestamps err early: one second ahead is
                 // refused.
                 offset_ = parse_signing_time(answer.body) - wire_.now();
                 clock_due_ = wire_.now() + between_readings;
               };
               if (!note_setback(outcome)) hand_over({.answered = take}, answer_of(outcome));
               after_reply_();
             });
}

Millis SignedRest::window_of(const Call& call) const {
  // A timestamp is a round trip old when it arrives, and a new connection takes three more.
  constexpr int round_trips = 4;
  if (!call.is_prompt || wire_.now() < wide_until_) return account_.recv_window;
  return std::min(shortest_window + round_trips * round_trip_, account_.recv_window);
}

void SignedRest::send(Queue::node_type node, Millis timestamp) {
  const Call& call = node.mapped().call;
  const Millis window = window_of(call);
  std::string query;
  for (const auto& [name, value] : call.params) {
    query += fmt::format("{}={}&", name, percent_encode(value));
  }
  query += fmt::format("recvWindow={}&timestamp={}", window, timestamp);
  HttpRequest request{.method = std::string(call.method),
                      .headers = {{"x-mbx-apikey", account_.api_key.reveal()}},
                      .target = fmt::format("/api/v3/{}?{}&signature={}", call.path, query,
                                            percent_encode(signer_.sign(query)))};
  if (call.is_public) request.target.erase(request.target.rfind("&recvWindow="));
  limiter_.spend(call.cost, timestamp);
  orders_sent_ += call.cost.orders;
  promised_orders_ += call.orders_after;
  const std::int64_t known = orders_answered_ + call.cost.orders;
  const auto sent =
      under_way_.insert(under_way_.end(), {std::move(node), wire_.now(), timestamp, window, known});
  wire_.send(std::move(request), [this, sent](const Wire::Outcome& outcome) {
    Sent answered = std::move(*sent);
    under_way_.erase(sent);
    conclude(std::move(answered), outcome);
  });
}

Answer SignedRest::Sent::dated(Answer answer, bool may_be_travelling) const {
  answer.signed_at = signed_at;
  answer.window_ends = signed_at + window;
  answer.expires_at = signed_at + (may_be_travelling ? longest_life(window) : window);
  answer.is_late = is_overdue;
  return answer;
}

void SignedRest::conclude(Sent sent, const Wire::Outcome& outcome) {
  const Call& call = sent.node.mapped().call;
  const std::int64_t promised = call.orders_after;
  const bool is_write = call.method != "GET";
  orders_answered_ += call.cost.orders;
  if (outcome.reply && limiter_.observe(outcome.reply->headers, sent.timestamp))
    counted_ = {wire_.now(), sent.timestamp};
  if (note_own_setback(sent, outcome) || note_setback(outcome)) {
    // A key that may read and not trade would otherwise seem mended by each read.
    if (is_write && outcome.reply && refuses_key(*outcome.reply))
      distrust_until_ = wire_.now() + millis_per_minute;
    if (sent.is_overdue) {
      // Its caller may have given it up by now.
      hand_over(call,
                sent.dated({.kind = Answer::Kind::lapsed, .cause = "it was turned away"}, false));
    } else {
      queue_.insert(std::move(sent.node));
    }
  } else {
    const bool timed_out = !outcome.reply && wire_.now() > sent.signed_at + sent.window;
    const Answer answer = sent.dated(answer_of(outcome), timed_out);
    if (answer.kind != Answer::Kind::unknown && (is_write || wire_.now() >= distrust_until_)) {
      trouble_.clear();
      backoff_.reset();
    }
    hand_over(call, answer);
  }
  // The successors are asked for in here. Only then is the room that is left free for others.
  after_reply_();
  promised_orders_ -= promised;
  if (outcome.reply) {
    limiter_.credit_fills(outcome.reply->headers, sent.timestamp, orders_sent_ - sent.orders_known);
  }
}

bool SignedRest::note_own_setback(const Sent& sent, const Wire::Outcome& outcome) {
  if (!outcome.reply || outcome.reply->status / 100 != 4) return false;
  const HttpResponse& reply = *outcome.reply;
  const int code = parse_error(reply.body).code;
  const Millis now = wire_.now();
  if (code == timestamp_refused && sent.window < account_.recv_window) {
    wide_until_ = now + millis_per_minute;
    return true;
  }
  const std::int64_t orders = sent.node.mapped().call.cost.orders;
  if (code != too_many_orders || reply.status == 418 || orders == 0) return false;
  const Millis wait = std::chrono::milliseconds(wait_asked(reply)).count();
  pause_ = {now, now + std::max(wait, millis_per_second), orders,
            "the venue takes no new orders: " + describe_refusal(reply)};
  counted_.reset();
  return true;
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
  } else if (is_among(status, {403, 418, 429, 451}) || is_among(code, {-1003, too_many_orders})) {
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
