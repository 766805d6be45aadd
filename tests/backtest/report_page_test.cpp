#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "backtest/report/html/page.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/servers/browser.hpp"

namespace lockstep::test {
namespace {

std::string hostile(const std::string& name) {
  return name + R"(</script><img src=x onerror="injected=true"><!--<script>&amp;')";
}

void check_charts(const Json& seen, const Analysis& analysis) {
  REQUIRE(seen["whole"].size() == 4);
  for (std::size_t chart = 0; chart < 4; ++chart) {
    CAPTURE(chart);
    for (const char* view : {"whole", "zoomed", "other"}) CHECK(seen[view][chart]["pixels"] > 500);
    // The probe zoomed one chart by dragging, and all must have followed.
    CHECK(seen["zoomed"][chart]["axis"] != seen["whole"][chart]["axis"]);
    CHECK(seen["zoomed"][chart]["axis"] == seen["zoomed"][3]["axis"]);
    CHECK(seen["other"][chart]["axis"] == seen["zoomed"][3]["axis"]);
  }
  const auto legend = [&](const char* view, int chart) -> std::string {
    return seen[view][chart]["legend"];
  };
  CHECK_THAT(legend("whole", 0), has(hostile("A")) && has("close 123.25") && has(hostile("line")));
  CHECK_THAT(legend("whole", 1), has(hostile("rsi")));
  CHECK_THAT(
      legend("whole", 2),
      has(fmt::format("strategy {:.2f}", static_cast<float>(analysis.curves.equity.back()))));
  CHECK_THAT(legend("other", 0), has(hostile("B")));
}

}  // namespace

TEST_CASE("a browser draws a report's charts, zooms them together, and shows names as text") {
  if (!has_browser()) return;
  const std::array names{hostile("strategy"), hostile("in"), hostile("out"), hostile("line"),
                         hostile("rsi")};
  const std::array tags{names[1].c_str(), "half", names[2].c_str()};
  const std::array traces{names[3].c_str(), names[4].c_str()};
  StrategyModule module = *StrategyChoice::named("trend_pyramid").module;
  module.name = names[0];
  module.tags = tags;
  module.traces = traces;

  Series first = rough_series(1, hostile("A"), 2000, 0.02);
  first.candles.push_back({hour(2000), 123.25, 123.25, 123.25, 123.25});
  const Market market({first, rough_series(2, hostile("B"), 2000)}, millis_per_hour);
  const Job job = market.job({}, 0, market.rows());
  const StrategyChoice strategy = StrategyChoice::of(module);
  const Analysis analysis(strategy, market, job, backtest(strategy, job, {}), true);
  const Json result{{"strategy", module.name},
                    {"pairs", market.pairs()},
                    {"timeframe", "1h"},
                    {"warnings", Json::array({hostile("warning")})},
                    {"first", format_time(hour(0))},
                    {"last", format_time(hour(2000))}};
  std::ostringstream page;
  write_page(page, result, std::array{Fact{"Strategy", names[0]}}, overview_of(analysis), analysis);
  CHECK(parse_json(result_in_page(page.str())) == result);

  const Json seen = seen_in_browser(
      page.str(), read_file(LOCKSTEP_SOURCE "/tests/backtest/report_page_probe.js"));
  REQUIRE(seen["failure"].get<std::string>().empty());
  CHECK(seen["errors"] == Json::array());
  check_charts(seen, analysis);

  CHECK((seen["injected"] == false && seen["images"] == 0));
  CHECK_THAT(seen["title"].get<std::string>(), has(names[0] + " on " + hostile("A")));
  CHECK(seen["warnings"] == hostile("warning"));
  CHECK(seen["choices"] == Json(market.pairs()));
  for (const std::string& name : {hostile("A"), names[1], names[2]}) {
    for (const char* place : {"tables", "trades"}) {
      CHECK(std::ranges::count(seen[place].get<std::vector<std::string>>(), name) > 0);
    }
  }
  CHECK_THAT(seen["licence"].get<std::string>(), has("Permission is hereby granted"));
}

}  // namespace lockstep::test
