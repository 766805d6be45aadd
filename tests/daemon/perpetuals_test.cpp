// Perpetuals in the daemon: paper trading and its evaluation on random markets.
#include <algorithm>
#include <cmath>
#include <random>

#include "backtest/market/contracts.hpp"
#include "base/json.hpp"
#include "daemon/adapt/round_task.hpp"
#include "daemon/field/field.hpp"
#include "daemon/field/sets.hpp"
#include "daemon/workers/packed_types.hpp"
#include "simulator/replay/replay.hpp"
#include "support/files.hpp"
#include "support/same_trades.hpp"
#include "support/trader_harness.hpp"

namespace lockstep::test {
namespace {

/// Marks near the prices but for spikes, and heavy funding at and between the opens.
ContractData contract_for(const Series& series, unsigned seed) {
  std::mt19937 random(seed);
  const auto centred = [&] { return static_cast<double>(random()) / std::mt19937::max() - 0.5; };
  ContractData data{
      .marks = series.candles,
      .mark_timeframe = millis_per_hour,
      .tiers = {{0, 2e4, 0.005, 0, 50}, {2e4, 1e5, 0.01, 100, 25}, {1e5, 1e6, 0.05, 4100, 10}}};
  for (std::size_t index = 0; index < data.marks.size(); ++index) {
    Candle& mark = data.marks[index];
    const double premium = 1 + 0.01 * centred();
    for (double* price : {&mark.open, &mark.high, &mark.low, &mark.close}) *price *= premium;
    if (random() % 15 == 0) {
      const double spike = std::exp(centred());
      mark.high = std::max(mark.high, mark.open * spike);
      mark.low = std::min(mark.low, mark.open * spike);
      if (random() % 3 == 0) mark.open *= spike;
    }
    const Millis next = index + 1 < data.marks.size() ? data.marks[index + 1].time : mark.time;
    for (Millis time = mark.time; time < next; time += 20 * millis_per_minute) {
      if (random() % 10 == 0) data.funding.push_back({time, 0.004 * centred(), mark.open});
    }
  }
  return data;
}

/// Adds marks with wide ranges in the series' holes, and lets the funding there go by them.
void fill_holes(ContractData& data, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Candle> marks;
  for (const Candle& mark : data.marks) {
    while (!marks.empty() && marks.back().time + millis_per_hour < mark.time) {
      const double open = marks.back().close;
      const double reach = 1 + 0.01 * static_cast<double>(random() % 10);
      marks.push_back(
          {marks.back().time + millis_per_hour, open, open * reach, open / reach, open});
      for (FundingRate& settled : data.funding) {
        if (candle_open(settled.time, millis_per_hour) == marks.back().time) settled.mark = 0;
      }
    }
    marks.push_back(mark);
  }
  data.marks = std::move(marks);
}

enum class Holes : std::uint8_t { unmarked, marked };

/// One market of perpetuals, as a backtest loads it and as a feed delivers it.
struct Perpetuals {
  Perpetuals(Scenario traded, std::vector<ContractData> their_contracts)
      : scenario(std::move(traded)), contracts(std::move(their_contracts)) {
    attach_contracts(market, contracts);
    for (const ContractData& data : contracts) {
      auto mark = data.marks.begin();
      auto settled = data.funding.begin();
      for (Bar& bar : bars) {
        ContractBar& contract = bar.contracts.emplace_back();
        for (; mark != data.marks.end() && mark->time <= bar.time; ++mark) {
          if (mark->time == bar.time) {
            contract.mark = *mark;
          } else {
            contract.skipped_marks.push_back(*mark);
          }
        }
        while (settled != data.funding.end() && settled->time < bar.time + millis_per_hour)
          contract.funding.push_back(*settled++);
      }
    }
  }

  Settings settings(PaperFills fills) const {
    Settings all = settings_of(scenario, fills);
    for (std::size_t pair = 0; pair < contracts.size(); ++pair)
      all.tiers[all.pairs[pair]] = contracts[pair].tiers;
    return all;
  }

  std::vector<Trade> backtest() const {
    return before_the_end(run_set({.kernel = &scenario.strategy.module->scalar},
                                  market.job(scenario.terms, 0, market.rows()),
                                  scenario.strategy.params)
                              .trades);
  }

  Scenario scenario;
  Market market = scenario.market();
  std::vector<ContractData> contracts;
  std::vector<Bar> bars = bars_of(market);
};

Perpetuals random_world(const StrategyModule& strategy, unsigned seed, int hours,
                        Holes holes = Holes::unmarked) {
  Scenario scenario = random_perpetuals(strategy, seed, hours);
  std::vector<ContractData> contracts;
  for (const Series& series : scenario.series) {
    contracts.push_back(contract_for(series, 10 * seed + static_cast<unsigned>(contracts.size())));
    if (holes == Holes::marked) fill_holes(contracts.back(), seed);
  }
  return {std::move(scenario), std::move(contracts)};
}

const std::vector<MarginTier> one_percent{{0, 1e9, 0.01, 0, 50}};

Series still(const std::string& pair, int hours) {
  Series series{pair};
  for (int at = 0; at < hours; ++at) series.candles.push_back({hour(at), 100, 100, 100, 100, 1});
  return series;
}

AccountSettings free_of_fees(double leverage, MarginMode margin) {
  return {.cash = 1000,
          .maker_fee = 0,
          .taker_fee = 0,
          .slippage = 0,
          .leverage = leverage,
          .margin = margin};
}

/// Holds a long between the opens of those hours.
StrategyChoice holder(int from, int until) {
  StrategyChoice choice = StrategyChoice::named(LOCKSTEP_SOURCE "/tests/strategies/holder.hpp");
  choice.params = {static_cast<double>(hour(from)) / millis_per_hour,
                   static_cast<double>(hour(until)) / millis_per_hour, 1};
  return choice;
}

/// The exits that a venue forces have tags that are not the strategy's.
std::vector<Trade> trades_without_venue_tags(TraderHarness& harness) {
  std::vector<Trade> trades = harness.trades();
  for (Trade& trade : trades) {
    if (trade.reason >= ExitReason::closeout) trade.exit_tag = -1;
  }
  return trades;
}

double total_size_of_causes(const Json& alignment) {
  double sizes = 0;
  for (const Json& amount : alignment["causes"]) sizes += std::abs(amount.get<double>());
  return sizes;
}

/// Plays each candle as four quotes, each after a mark.
void play_on_quotes(TraderHarness& harness, const Perpetuals& world) {
  for (Replay replay(world.scenario.market(), millis_per_hour, 0, 4, 0.002); !replay.finished();) {
    const Bar& bar = world.bars[replay.forming_row()];
    if (replay.advance() == Replay::Event::close) {
      harness.play({&bar, 1});
      continue;
    }
    for (int pair = 0; pair < std::ssize(bar.candles); ++pair) {
      if (!bar.candles[pair]) continue;
      const auto quote = replay.quote(pair).value();
      const double premium = bar.contracts[pair].mark->open / bar.candles[pair]->open;
      harness.trader().on_mark(
          {pair, premium * (quote.bid + quote.ask) / 2, replay.reached(), 0, bar.time});
      harness.trader().on_quote(
          {pair, quote.bid, quote.ask, bar.time, replay.reached() - bar.time});
    }
  }
}

}  // namespace

TEST_CASE("with candle fills the daemon makes the backtest's trades in perpetuals",
          "[perpetuals]") {
  std::array<std::ptrdiff_t, 2> liquidated{};
  const std::vector<const StrategyModule*> strategies = strategies_under_test();
  // In the first four a shared margin runs out in a candle that also has other fills. In the last
  // an entry replaces a resting one on its own side.
  std::vector<unsigned> seeds{53, 55, 115, 259, 179};
  for (unsigned seed = 0; seed < 30; ++seed) seeds.push_back(seed);
  for (const unsigned seed : seeds) {
    const StrategyModule& strategy = seed >= 6 ? *strategies.back() : *strategies[seed];
    CAPTURE(seed, strategy.name);
    const Perpetuals world =
        random_world(strategy, seed, 300, seed < 30 ? Holes::marked : Holes::unmarked);
    const Scratch scratch;
    TraderHarness harness(scratch / "state", world.settings(PaperFills::candle));
    harness.play(std::span(world.bars).first(130));
    harness.evaluate();
    harness.play(world.bars);
    const std::vector<Trade> expected = world.backtest();
    check_same_trades(trades_without_venue_tags(harness), expected);
    liquidated.at(seed % 2) +=
        std::ranges::count(expected, ExitReason::liquidation, &Trade::reason);

    const Json result = harness.evaluate();
    CAPTURE(result["alignment"].dump(), result["decisions"].dump());
    CHECK(result["decisions"]["mismatches"] == 0);
    CHECK(result["alignment"]["identical"] == expected.size());
    CHECK(total_size_of_causes(result["alignment"]) < 1e-8 * world.scenario.terms.cash);
  }
  CHECK(liquidated[0] > 10);
  CHECK(liquidated[1] > 3);
}

TEST_CASE("with candle fills a mark within a gap liquidates, also after a restart",
          "[perpetuals]") {
  const MarginMode margin = GENERATE(MarginMode::isolated, MarginMode::cross);
  const bool has_bars_in_gap = GENERATE(false, true);
  const bool restarts = GENERATE(false, true);
  CAPTURE(margin, has_bars_in_gap, restarts);
  Scenario scenario{.terms = free_of_fees(10, margin), .strategy = holder(1, 7)};
  scenario.terms.max_open = 1;
  scenario.series = {still("A/USDT:USDT", 8), still("B/USDT:USDT", 8)};
  for (std::size_t pair = 0; pair < (has_bars_in_gap ? 1 : 2); ++pair) {
    std::erase_if(scenario.series[pair].candles, [](const Candle& candle) {
      return candle.time == hour(2) || candle.time == hour(3);
    });
  }
  const ContractData calm{still("", 8).candles, millis_per_hour, {}, one_percent};
  ContractData spiked = calm;
  spiked.marks[2].low = 85;
  const Perpetuals world(scenario, {spiked, calm});

  const Scratch scratch;
  const Settings settings = world.settings(PaperFills::candle);
  if (restarts) TraderHarness(scratch / "state", settings).play(std::span(world.bars).first(3));
  TraderHarness harness(scratch / "state", settings);
  harness.play(world.bars);
  const std::vector<Trade> trades = trades_without_venue_tags(harness);
  REQUIRE(trades.size() == 1);
  CHECK(trades[0].reason == ExitReason::liquidation);
  CHECK(trades[0].exit_time == hour(4));
  // A tenth of 100 backs each coin, and 1% of the mark must remain.
  CHECK(trades[0].exit_price == about(90 / 0.99));
  check_same_trades(trades, world.backtest());
  const Json alignment = harness.evaluate()["alignment"];
  CHECK(alignment["identical"] == 1);
  CHECK(total_size_of_causes(alignment) < 1e-6);
}

TEST_CASE("new parameters take over perpetuals as they do in the backtest", "[perpetuals]") {
  const unsigned seed = GENERATE(range(0U, 4U));
  CAPTURE(seed);
  const Perpetuals world = random_world(*strategies_under_test().back(), seed, 200);
  const Scratch scratch;
  Settings settings = world.settings(PaperFills::candle);
  TraderHarness(scratch / "state", settings).play(std::span(world.bars).first(60));
  settings.strategy.params[0] += 1;
  TraderHarness harness(scratch / "state", settings);
  harness.play(world.bars);
  const Json result = harness.evaluate();
  CAPTURE(result["alignment"].dump());
  CHECK(result["epoch"] == 2);
  CHECK(result["decisions"]["mismatches"] == 0);
  CHECK(result["alignment"]["identical"] == harness.trades().size());
  CHECK(total_size_of_causes(result["alignment"]) < 1e-8 * world.scenario.terms.cash);
}

TEST_CASE("a crash in the middle of a candle neither loses nor doubles funding", "[perpetuals]") {
  int crashes = 0;
  for (unsigned seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    const Perpetuals world = random_world(*strategies_under_test().back(), seed, 120);
    const Scratch scratch;
    std::mt19937 random(seed);
    const auto maybe_crash = [&](unsigned one_in) {
      if (random() % one_in == 0) throw Crash();
    };
    for (;; ++crashes) {
      try {
        TraderHarness harness(
            scratch / "state", world.settings(PaperFills::candle),
            [&](const OrderTicket&) { maybe_crash(12); }, [&](const Record&) { maybe_crash(50); });
        harness.play(world.bars);
        check_same_trades(trades_without_venue_tags(harness), world.backtest());
        break;
      } catch (const Crash&) {
        continue;
      }
    }
  }
  CHECK(crashes > 50);
}

TEST_CASE("with quote fills the gap in perpetuals is explained", "[perpetuals]") {
  double funding = 0;
  double liquidation = 0;
  // In the first seeds a liquidation, a stop or a target shares its candle with an addition. In the
  // last a position is liquidated while its pair has no candle.
  constexpr unsigned within_gap = 395;
  std::vector<unsigned> seeds{55, 115, 153, 181, 267, within_gap};
  for (unsigned seed = 0; seed < 12; ++seed) seeds.push_back(seed);
  for (const unsigned seed : seeds) {
    CAPTURE(seed);
    const Perpetuals world = random_world(*strategies_under_test().back(), seed, 300,
                                          seed == within_gap ? Holes::marked : Holes::unmarked);
    const Scratch scratch;
    TraderHarness harness(scratch / "state", world.settings(PaperFills::quotes), {}, {},
                          {.max_leverage = seed % 5 == 0 ? 20.0 : 0.0});
    play_on_quotes(harness, world);
    const Json result = harness.evaluate();
    const Json& alignment = result["alignment"];
    const Json& causes = alignment["causes"];
    CAPTURE(alignment.dump());
    CHECK(result["decisions"]["mismatches"] == 0);
    CHECK(std::abs(causes["unexplained"].get<double>()) < 1e-8 * world.scenario.terms.cash);
    double sum = 0;
    for (const Json& amount : causes) sum += amount.get<double>();
    CHECK(sum == about(alignment["live_profit"].get<double>() -
                       alignment["backtest_profit"].get<double>()));
    funding += std::abs(causes["funding"].get<double>());
    liquidation += std::abs(causes["liquidation"].get<double>());
  }
  CHECK(funding > 1);
  CHECK(liquidation > 1);
}

TEST_CASE("a round weighs perpetuals by their funding, marks, leverage and tiers", "[perpetuals]") {
  // The price stands still, so only funding and liquidation tell the long from the short.
  const double maintenance = GENERATE(0.01, 0.05);
  CAPTURE(maintenance);
  const Scenario scenario{{still("A/USDT:USDT", 96)},
                          free_of_fees(5, MarginMode::isolated),
                          StrategyChoice::named(LOCKSTEP_SOURCE "/tests/strategies/one_sided.hpp")};
  ContractData data{still("", 96).candles, millis_per_hour, {}, {{0, 1e9, maintenance, 0, 10}}};
  for (int at = 4; at < 96; at += 8) data.funding.push_back({hour(at), 0.001, 100});
  // A short is liquidated at about 120 / (1 + maintenance). With the default tier that is 117.3.
  data.marks[90].high = 118;
  const Perpetuals world(scenario, {data});
  const Scratch scratch;
  const Settings settings = world.settings(PaperFills::candle);
  TraderHarness(scratch / "state", settings).play(world.bars);

  const Policy policy{.train = 2 * millis_per_day,
                      .probation = millis_per_day,
                      .trials = 8,
                      .space = {"is_short=0:1"},
                      .search = "sobol:total_return",
                      .min_trades = 1,
                      .feedback = {.window = 2 * millis_per_day, .drop_below = -0.02}};
  Unpacker request(packed(std::filesystem::path(scratch / "state").string(), hour(96), policy,
                          to_text(settings_json(settings)), settings.strategy.params,
                          Compute{.threads = 1}, false));
  Unpacker reply(serve_round(*settings.strategy.module, request));
  const auto verdict = reply.take<RoundVerdict>();
  const Json result = parse_json(reply.take<std::string>());
  CAPTURE(result.dump());
  // 1,000 at a leverage of 5 holds 50 coins, so each of a day's three settlements moves 5.
  CHECK(result["incumbent"]["probation"]["total_return"].get<double>() == about(-0.015));
  CHECK(result["trailing_returns"]["A/USDT:USDT"].get<double>() == about(-0.03));
  CHECK(verdict.weights == PairWeights{{"A/USDT:USDT", 0}});
  CHECK(verdict.challenger.text == "is_short=1");
  const bool survives = maintenance == 0.01;
  CHECK(result["challenger"]["probation"]["total_return"].get<double>() ==
        about(survives ? 0.015 : -1));
  CHECK(verdict.won == survives);
}

TEST_CASE("the field of perpetuals equals a sweep as candles come", "[perpetuals]") {
  const unsigned seed = GENERATE(range(0U, 6U));
  CAPTURE(seed);
  const Perpetuals world = random_world(*strategies_under_test().back(), seed, 300, Holes::marked);
  const StrategyChoice& live = world.scenario.strategy;
  const Scratch scratch;
  TraderHarness harness(scratch / "state", world.settings(PaperFills::candle));
  const FieldOrder order{.state_folder = scratch / "state",
                         .epoch = 1,
                         .config = {.sets = 20},
                         .stride = 1000 * millis_per_hour,
                         .recent = 50 * millis_per_hour,
                         .compute = {.threads = 1}};
  StandingField field(*live.module, order);
  for (const std::size_t rows : {1, 2, 90, 91, 92, 95, 200}) {
    CAPTURE(rows);
    harness.play(std::span(world.bars).first(rows));
    FieldStep step = field.step();
    while (!step.is_current) step = field.step();
    Job job = world.market.job(world.scenario.terms, 0, rows);
    job.is_live = true;
    CHECK(parse_json(step.figures)["digest"] ==
          sweep(*live.module, FieldSpace::of(order.config, live).draw(live, 20), job,
                {.threads = 1}, metric_named("total_return"))
              .digest);
  }
}

}  // namespace lockstep::test
