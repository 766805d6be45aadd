#include "exchange/venues/oanda/rest.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"

namespace lockstep::oanda {

Rest::Rest(VenueConfig config)
    : config_(std::move(config)),
      tls_(config_.rest.tls || config_.stream.tls ? client_tls(config_.ca_file) : nullptr),
      client_(config_.rest, tls_),
      listed_(config_.pairs.size(), true) {
  client_.share_quiet_time(config_.quiet_until);
  client_.share_throttle(config_.connections);
}

HttpRequest Rest::request(std::string method, std::string target) const {
  return request_with(config_.token, std::move(method), std::move(target));
}

Task<std::string> Rest::send(std::string method, std::string target) {
  if (is_paced_) co_await sleep_until(throttle_.take_turn());
  HttpResponse reply = co_await client_.send(request(std::move(method), target));
  const bool is_of_account = target.starts_with("/v3/accounts/");
  if (reply.status == 200) {
    has_reached_account_ = has_reached_account_ || is_of_account;
    co_return std::move(reply.body);
  }
  const std::string refusal = fmt::format("{} answered {} with status {}: {}",
                                          config_.rest.address.text(), split(target, '?').front(),
                                          reply.status, without_keys(describe_error(reply.body)));
  if (!has_reached_account_ &&
      (reply.status == 401 || reply.status == 403 || (is_of_account && reply.status == 400))) {
    throw InputError("{}; check the token and the account, and that they belong to the {} host",
                     refusal, config_.host);
  }
  throw TransportError(refusal, wait_asked(reply));
}

Task<std::string> Rest::account_path() {
  if (config_.account.empty()) {
    const std::string target = "/v3/accounts";
    const std::vector<std::string> ids = co_await get(target, parse_account_ids);
    config_.account = only_account(ids);
  }
  co_return "/v3/accounts/" + percent_encode(config_.account);
}

std::string Rest::instruments_query() const {
  std::vector<std::string> names;
  for (std::size_t pair = 0; pair < listed_.size(); ++pair) {
    if (listed_[pair]) names.push_back(instrument_of(config_.pairs[pair]));
  }
  if (names.empty())
    throw InputError("the account can trade none of {}; check the spelling", join(config_.pairs));
  return "instruments=" + percent_encode(join(names, ","));
}

Task<CandlePage> Rest::candles(int pair, Millis from, std::size_t count) {
  // Left to itself, the venue begins long candles at 17:00 in New York, which moves with summer
  // time.
  const std::string side = config_.candle_side.empty() ? "mid" : config_.candle_side;
  const Millis timeframe = config_.timeframe;
  const Millis before = candle_open(from, timeframe) - timeframe;
  if (joined_open(before, timeframe) != before) {
    from = before;
    count = std::min(count + 1, candles_a_page);
  }
  const std::string target = fmt::format(
      "/v3/instruments/{}/candles?price={}&granularity={}&from={}&count={}"
      "&dailyAlignment=0&alignmentTimezone=UTC&weeklyAlignment=Monday",
      percent_encode(instrument_of(config_.pairs[pair])), upper_case(side).front(),
      granularity_of(config_.timeframe), percent_encode(format_time(std::max<Millis>(from, 0))),
      count);
  const CandlePage page = co_await get(target, parse_candles);
  co_return with_sundays_joined(page, timeframe);
}

}  // namespace lockstep::oanda
