#include "simulator/oanda/matching/order_form.hpp"

#include <set>

#include "simulator/oanda/matching/refusal.hpp"

namespace lockstep::sim::oanda {
namespace {

[[noreturn]] void reject(const std::string& reason) {
  throw Refusal(400, "The order is invalid", reason);
}

bool is_on(const Decimal& value, const Step& step) {
  return value.truncated(Decimal::from(step.size())) == value;
}

Decimal read_price(const Json& value, const Instrument& instrument, const std::string& lead) {
  Decimal price = read_amount(value, "price");
  if (price <= Decimal()) reject(lead + "PRICE_INVALID");
  if (!is_on(price, instrument.tick)) reject(lead + "PRICE_PRECISION_EXCEEDED");
  return price;
}

}  // namespace

Decimal read_amount(const Json& value, std::string_view name) {
  const auto amount = Decimal::parse(value.is_string() ? value.get<std::string>() : to_text(value));
  if (!amount) refuse_value(name);
  return *amount;
}

LevelForm read_level(const Json& level, const Instrument& instrument, const std::string& lead) {
  if (level.contains("price") && level.contains("distance"))
    reject(lead + "PRICE_AND_DISTANCE_BOTH_SPECIFIED");
  if (level.contains("distance"))
    return {.distance = read_price(level.at("distance"), instrument, lead)};
  if (!level.contains("price")) reject(lead + "PRICE_MISSING");
  return {read_price(level.at("price"), instrument, lead)};
}

Json read_client_id(const Json& order) {
  const Json::json_pointer name("/clientExtensions/id");
  return order.contains(name) ? order.at(name) : Json();
}

OrderForm read_order(const Json& order, const Instrument& instrument) {
  if (!order.contains("units")) reject("UNITS_MISSING");
  OrderForm form{.asked = order,
                 .client_id = read_client_id(order),
                 .units = read_amount(order.at("units"), "units"),
                 .position_fill = order.value("positionFill", "DEFAULT")};
  const double size = std::abs(form.units.to_double());
  if (size == 0) reject("UNITS_INVALID");
  if (!is_on(form.units, instrument.lot)) reject("UNITS_PRECISION_EXCEEDED");
  if (size < instrument.min_quantity) reject("UNITS_MIMIMUM_NOT_MET");
  if (size > 1e8) reject("UNITS_LIMIT_EXCEEDED");
  if (!std::set<std::string>{"DEFAULT", "OPEN_ONLY", "REDUCE_FIRST", "REDUCE_ONLY"}.contains(
          form.position_fill))
    refuse_value("positionFill");
  const bool is_limit = order.at("type") == "LIMIT";
  const std::string lasts = order.value("timeInForce", is_limit ? "GTC" : "FOK");
  if (is_limit ? lasts != "GTC" : lasts != "FOK" && lasts != "IOC") reject("TIME_IN_FORCE_INVALID");
  if (is_limit && !order.contains("price")) reject("PRICE_MISSING");
  if (is_limit) form.limit = read_price(order.at("price"), instrument, "");
  if (order.contains("priceBound")) form.bound = read_amount(order.at("priceBound"), "priceBound");
  if (order.contains("stopLossOnFill"))
    form.stop = read_level(order.at("stopLossOnFill"), instrument, "STOP_LOSS_ON_FILL_");
  if (order.contains("takeProfitOnFill"))
    form.target = read_level(order.at("takeProfitOnFill"), instrument, "TAKE_PROFIT_ON_FILL_");
  if (order.contains("trailingStopLossOnFill"))
    throw Refusal(400, "The simulator has no trailing stops");
  return form;
}

}  // namespace lockstep::sim::oanda
