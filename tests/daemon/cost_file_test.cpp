#include "backtest/market/cost_file.hpp"

#include "base/json.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace lockstep::test {
namespace {

AccountSettings terms_of_cost_file(const std::string& text) {
  const Scratch scratch;
  AccountSettings terms;
  read_cost_file(scratch.write("costs.json", text), terms);
  return terms;
}

}  // namespace

TEST_CASE("a cost file carries the slippage of stops, once that has ten orders") {
  MeasuredCosts measured{.slippage = {0.001, 0, 10}, .stop_slippage = {0.004, 0, 9}};
  CHECK(terms_of_cost_file(to_text(measured.json())).slippage_of_stops() == 0.001);
  measured.stop_slippage.samples = 10;
  CHECK(terms_of_cost_file(to_text(measured.json())) ==
        AccountSettings{.slippage = 0.001, .stop_slippage = 0.004});
}

TEST_CASE("a cost file of format 1 is read with its estimate for stops, and a later one refused") {
  const std::string costs =
      R"("costs": {"slippage": 0.0012, "spread": 0.0002, "taker_fee": 0.002})";
  const auto with_stops = [&](const std::string& estimate) {
    return terms_of_cost_file(R"({"format": 1, )" + costs + R"(, "estimates": {
      "spread": {"value": 0.0002, "error": 0.0, "samples": 40}, "stop_slippage": )" +
                              estimate + "}}");
  };
  AccountSettings expected{.taker_fee = 0.002, .slippage = 0.0012, .spread = 0.0002};
  CHECK(with_stops(R"({"value": null, "error": null, "samples": 0})") == expected);
  expected.stop_slippage = 0.0031;
  CHECK(with_stops(R"({"value": 0.003, "error": 0.0004, "samples": 12})") == expected);
  CHECK_THROWS_WITH(terms_of_cost_file(R"({"format": 3, )" + costs + "}"),
                    has("it has format '3'"));
}

}  // namespace lockstep::test
