#include "daemon/simulation/plot.hpp"

#include "daemon/simulation/network.hpp"

namespace lockstep::test {
namespace {

Stage with_perpetuals(Stage stage, const Plot& plot, double cash, Dice& dice) {
  stage.venue = "binance-usdm";
  stage.pairs = {"AAA/USDT:USDT", "BBB/USDT:USDT", "CCC/USDT:USDT"};
  // Near the venue's minimum, partial fills leave what only a reduce-only order can close.
  const double stake = dice.chance(0.3) && !plot.is_calm ? 2.0 : 200.0;
  stage.terms = {.cash = cash, .stake = stake, .leverage = dice.chance(0.3) ? 15.0 : 5.0};
  stage.terms.margin = dice.chance(0.5) ? MarginMode::cross : MarginMode::isolated;
  stage.own = {{"USDT", Decimal::from(777)}};
  // Reconciliations come six times as often as they usually do.
  stage.account.weight_limit *= plot.is_calm ? 100 : 2;
  return stage;
}

}  // namespace

Plot Plot::of(const LifeOptions& options) {
  if (!options.has_operator) return {};
  Dice dice(options.seed ^ 0x5BD1E995U);
  const bool is_calm = dice.chance(0.2);
  return {is_calm, is_calm || dice.chance(0.5), is_calm || dice.chance(0.7) ? 0.25 : 0,
          dice.chance(0.6), dice.chance(0.15)};
}

Stage random_stage(const LifeOptions& options, const Plot& plot) {
  Dice dice(~options.seed);
  Stage stage{.pairs = {"AAA/USDT", "BBB/USDT", "CCC/USDT"},
              .seed = options.seed,
              .journal_after_sending = options.journal_after_sending,
              .strategy = test_strategy(plot.is_mindful ? "mindful" : "obedient"),
              .forgets_at_changes = options.forgets_at_changes,
              .spare_pairs = 1};
  // In a calm life cash never limits an entry, since a new journal starts with the first capital.
  const double cash = plot.is_calm ? 10'000 : 1000;
  if (options.venue == "binance-usdm") return with_perpetuals(std::move(stage), plot, cash, dice);
  if (options.venue == "oanda") {
    stage.venue = options.venue;
    stage.pairs = {"AAA/USD", "EUR/USD", "CCC/USD"};
    stage.currency = dice.chance(0.5) ? "EUR" : "USD";
    stage.instrument = {Step::of(0.01), Step::of(1), 1};
    // With all the cash staked, a bad move closes the account out.
    const bool is_all_in = dice.chance(0.3) && !plot.is_calm && !plot.has_gaps;
    stage.own = {{stage.currency, Decimal::from(is_all_in ? 77 : 7777)}};
    stage.terms = is_all_in ? AccountSettings{.cash = cash, .leverage = 19}
                            : AccountSettings{.cash = cash, .stake = 200, .leverage = 5};
    if (dice.chance(0.3) && !plot.is_calm) stage.account.kind = sim::AccountKind::us;
    return stage;
  }
  // Near the venue's minimum, partial fills strand coins.
  stage.terms = {.cash = cash, .stake = dice.chance(0.3) && !plot.is_calm ? 12.0 : 200.0};
  // A calm life's candles pass in seconds, so the usual limit would hold reconciliations back.
  if (plot.is_calm) stage.account.weight_limit *= 100;
  stage.account.fees_in_bnb = dice.chance(0.3);
  stage.account.market_stops = dice.chance(0.7);
  stage.own = {{"USDT", Decimal::from(777)}, {"AAA", Decimal::from(dice.chance(0.5) ? 50 : 1)}};
  if (stage.account.fees_in_bnb) stage.own["BNB"] = Decimal::from(dice.chance(0.5) ? 1 : 0.002);
  return stage;
}

}  // namespace lockstep::test
