// The REST routes: what each weighs, reads and does.
#pragma once

#include "simulator/binance/account/account_state.hpp"
#include "simulator/binance/account/json_writer.hpp"

namespace lockstep::sim::binance {

struct Reply {
  JsonText body;
  unsigned status = 200;
  Millis wait = 0;
};

enum class Access : std::uint8_t { anyone, reads, trades };

struct Route {
  std::string_view method;
  std::string_view path;
  Access access;
  int weight;
  Reply (*answer)(AccountState&, Params&);
  std::string_view narrowed_by;  ///< A parameter that lowers the weight.
  int narrow_weight = 0;

  int weight_of(const Params& params) const {
    return !narrowed_by.empty() && params.has(narrowed_by) ? narrow_weight : weight;
  }
};

/// Returns null for a route that the account does not serve.
const Route* find_route(std::string_view method, std::string_view path);

}  // namespace lockstep::sim::binance
