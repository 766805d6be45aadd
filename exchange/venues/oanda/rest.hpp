#pragma once

#include <string>

#include "exchange/transport/http_client.hpp"
#include "exchange/venues/oanda/protocol.hpp"
#include "exchange/venues/registry.hpp"

namespace lockstep::oanda {

/// Makes the requests for market data, with the token and within the venue's limits. A refusal is a
/// TransportError. A refused token or account is an InputError, until a request has succeeded with
/// them.
class Rest {
 public:
  explicit Rest(VenueConfig config);

  const VenueConfig& config() const { return config_; }
  const TlsContext& tls() const { return tls_; }
  HttpRequest request(std::string method, std::string target) const;

  /// "/v3/accounts/ID", with the token's one account unless the configuration names one.
  Task<std::string> account_path();
  /// "instruments=A_B,C_D".
  std::string instruments_query() const;

  template <class Result>
  Task<Result> get(std::string target, Result (*parse)(std::string_view)) {
    const std::string body = co_await send("GET", target);
    try {
      co_return parse(body);
    } catch (const BadPayload& error) {
      throw malformed_reply(config_.rest, target.substr(0, target.find('?')), error, body);
    }
  }
  Task<std::string> send(std::string method, std::string target);

  /// Fetches about `count` candles, from the one that opens at `from`. A Monday that has had no
  /// price yet comes as complete with its Sunday's prices, so the caller must leave out candles
  /// that have not closed.
  Task<CandlePage> candles(int pair, Millis from, std::size_t count);

  /// A pair that the account lacks would fail every request that names it.
  void set_listed(int pair, bool listed) { listed_.at(pair) = listed; }
  bool is_listed(int pair) const { return listed_.at(pair); }
  /// A replay may be asked as fast as it answers.
  void stop_pacing() { is_paced_ = false; }

 private:
  VenueConfig config_;
  TlsContext tls_;
  HttpClient client_;
  std::vector<bool> listed_;
  /// Keeps under the 100 requests a second that the venue advises.
  Throttle throttle_{std::chrono::milliseconds(12)};
  bool is_paced_ = true;
  bool has_reached_account_ = false;
};

}  // namespace lockstep::oanda
