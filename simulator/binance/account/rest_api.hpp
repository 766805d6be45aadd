#pragma once

#include "simulator/binance/account/routes.hpp"

namespace lockstep::sim {

/// What stands between a request and its route: rate limits, the signature, and the faults of the
/// way there and back.
class RestApi {
 public:
  explicit RestApi(BackEnd& back_end) : back_end_(back_end) {}

  HttpResponse answer(const HttpRequest& request);

  /// For the routes that are not the account's. May be empty.
  std::function<HttpResponse(const HttpRequest&)> market_data;

 private:
  HttpResponse dispatch(const HttpRequest& request);
  void authenticate(const HttpRequest& request, Params& params);
  HttpResponse trade(const Route& route, Params& params);
  HttpResponse server_error();

  BackEnd& back_end_;
};

}  // namespace lockstep::sim
