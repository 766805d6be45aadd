#include "simulator/binance/account/rest_api.hpp"

#include "simulator/binance/account/payloads.hpp"

namespace lockstep::sim::binance {
namespace {

constexpr int market_data_weight = 2;

HttpResponse response_of(Reply reply) {
  HttpResponse response = HttpResponse::json(reply.status, std::move(reply.body.text));
  if (reply.wait > 0) {
    response.headers["retry-after"] =
        std::to_string((reply.wait + millis_per_second - 1) / millis_per_second);
  }
  return response;
}

HttpResponse response_of(const ApiError& error) {
  return response_of(Reply{error_fields(error).end(), error.status, error.wait});
}

std::string_view query_of(std::string_view target) {
  const std::size_t question = target.find('?');
  return question == std::string_view::npos ? "" : target.substr(question + 1);
}

/// In a form a plus is a space, which spoils a base64 signature that was not encoded.
TextMap parse_form(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return parse_query(spaced);
}

std::string without_signature(std::string_view form) {
  std::vector<std::string> entries;
  for (const std::string_view entry : split(form, '&')) {
    if (!entry.starts_with("signature=")) entries.emplace_back(entry);
  }
  return join(entries, "&");
}

}  // namespace

HttpResponse RestApi::answer(const HttpRequest& request) {
  try {
    return dispatch(request);
  } catch (const ApiError& error) {
    return response_of(error);
  }
}

HttpResponse RestApi::dispatch(const HttpRequest& request) {
  const Millis now = state_.wall_clock();
  const std::string_view target = request.target;
  const Route* route = find_route(request.method, target.substr(0, target.find('?')));
  if (route == nullptr) {
    state_.limiter.admit_request(market_data_weight, now);
    if (market_data) return market_data(request);
    throw ApiError(-1020, "This operation is not supported.", 404);
  }

  TextMap values = parse_form(query_of(target));
  if (request.method != "GET") values.merge(parse_form(request.body));
  Params params(std::move(values));
  state_.limiter.admit_request(route->weight_of(params), now);
  if (route->access != Access::anyone) {
    if (state_.dice.strikes(Fault::rate_limit)) state_.limiter.hold(millis_per_second, now);
    if (state_.dice.strikes(Fault::orders_used)) state_.limiter.use_up_orders(now);
    if (state_.dice.strikes(Fault::overload)) {
      throw ApiError(-1008, "Server is currently overloaded with other requests.", 503);
    }
    authenticate(request, params);
  }
  if (route->access == Access::trades) return trade(*route, params);
  state_.history.catch_up(now);
  return response_of(route->answer(state_, params));
}

void RestApi::authenticate(const HttpRequest& request, Params& params) {
  FaultDice& dice = state_.dice;
  if (dice.strikes(Fault::clock)) {
    // The jump is far enough to refuse a client whose clock is right. The next jump undoes it.
    const Millis skew =
        dice.between(0, 1) == 0 ? -dice.between(1500, 3000) : dice.between(5500, 7000);
    state_.skew = state_.skew == 0 ? skew : 0;
  }
  const auto key = request.headers.find("x-mbx-apikey");
  state_.keys.authenticate(
      key == request.headers.end() ? "" : key->second,
      without_signature(query_of(request.target)) + without_signature(request.body), params,
      state_.server_time());
}

HttpResponse RestApi::trade(const Route& route, Params& params) {
  if (route.method == "POST" && state_.dice.strikes(Fault::order_pause)) {
    state_.limiter.pause_orders(5 * millis_per_second, state_.wall_clock());
  }
  HttpResponse response;
  try {
    response = response_of(route.answer(state_, params));
  } catch (const ApiError& error) {
    response = response_of(error);
  }
  // The venue gives back the weight of a placement or a cancellation that succeeds.
  if (response.status == 200) state_.limiter.add_weight(-route.weight, state_.wall_clock());

  FaultDice& dice = state_.dice;
  if (dice.strikes(Fault::server_error)) response = server_error();
  if (dice.strikes(Fault::slow_reply)) {
    response.delay = std::chrono::milliseconds(dice.between(500, 3000));
  }
  response.hang_up = dice.strikes(Fault::lost_reply);
  return response;
}

HttpResponse RestApi::server_error() {
  constexpr const char* timeout =
      "Timeout waiting for response from backend server. Send status unknown; execution status "
      "unknown.";
  switch (state_.dice.between(0, 4)) {
    case 0:
      return response_of(ApiError(-1007, timeout, 408));
    case 1:
      return response_of(ApiError(-1007, timeout, 504));
    case 2:
      return response_of(
          ApiError(-1000, "An unknown error occurred while processing the request.", 500));
    case 3:
      return response_of(ApiError(
          -1006,
          "An unexpected response was received from the message bus. Execution status unknown.",
          503));
    default:
      return {502,
              "<html><body><h1>502 Bad Gateway</h1></body></html>",
              {{"content-type", "text/html"}}};
  }
}

}  // namespace lockstep::sim::binance
