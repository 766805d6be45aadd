#include "support/trader_harness.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "daemon/epochs/epochs.hpp"
#include "daemon/evaluation/evaluate.hpp"
#include "exchange/paper/paper_broker.hpp"

namespace lockstep::test {
namespace {

class WatchedBroker final : public Broker {
 public:
  WatchedBroker(const Settings& settings, Sink sink, TraderHarness::BeforeSend before_send)
      : paper_(settings.fills, settings.terms, settings.instruments, std::move(sink)),
        before_send_(std::move(before_send)) {}

  void place(const OrderTicket& order) override { paper_.place(watched(order)); }
  void place_linked(const OrderTicket& stop, const OrderTicket& target) override {
    paper_.place_linked(watched(stop), watched(target));
  }
  void cancel(const OrderTicket& order) override { paper_.cancel(watched(order)); }
  void query(const OrderTicket& order) override { paper_.query(watched(order)); }
  void observe(const Bar& bar) override { paper_.observe(bar); }
  void observe(const Quote& quote) override { paper_.observe(quote); }
  void observe(const VenueRules& rules) override { paper_.observe(rules); }

 private:
  OrderTicket watched(OrderTicket order) const {
    if (before_send_) before_send_(order);
    return order;
  }

  PaperBroker paper_;
  TraderHarness::BeforeSend before_send_;
};

}  // namespace

Settings settings_of(const Scenario& scenario, PaperFills fills) {
  const Market market = scenario.market();
  return {.market = "test",
          .pairs = market.pairs(),
          .instruments = market.instruments(),
          .timeframe = millis_per_hour,
          .strategy = scenario.strategy,
          .code_id = std::string(scenario.strategy.module->code_id),
          .terms = scenario.terms,
          .fills = fills,
          .pair_list = scenario.pair_list};
}

std::vector<Bar> bars_of(const Market& market) {
  std::vector<Bar> bars;
  for (std::size_t row = 0; row < market.rows(); ++row) {
    Bar& bar = bars.emplace_back(Bar{.time = market.time(row)});
    for (const Candle& candle : market.row(row)) {
      bar.candles.push_back(exists(candle) ? std::optional(candle) : std::nullopt);
    }
  }
  return bars;
}

TraderHarness::TraderHarness(const std::filesystem::path& folder, const Settings& settings,
                             BeforeSend before_send, Trader::Observer observer,
                             const RiskLimits& limits, ColumnFiles columns)
    : folder_(folder), journal_(folder), reader_(folder) {
  if (const auto epoch = plan_epoch(reader_, settings, new_year, 1000)) {
    keep_inputs(journal_, reader_, *epoch, columns);
    journal_epoch(journal_, reader_, *epoch);
  }
  const auto make_broker = [&](const OrderMark&, Broker::Sink sink) {
    return std::make_unique<WatchedBroker>(settings, std::move(sink), std::move(before_send));
  };
  trader_ = std::make_unique<Trader>(journal_, reader_, settings, limits, columns, make_broker,
                                     std::move(observer));
  trader_->recover({std::vector<Listing>(settings.pairs.size())});
}

void TraderHarness::play(std::span<const Bar> bars) {
  const Millis next = reader_.next_candle().value_or(0);
  for (const Bar& bar : bars) {
    if (bar.time >= next) trader_->on_bar(bar);
  }
  trader_->flush();
}

Json TraderHarness::evaluate() {
  const EvaluationRecord record = lockstep::evaluate(folder_, {.compute = {.threads = 1}}).record;
  journal_.add_evaluation(record);
  return parse_json(record.result);
}

std::vector<Trade> TraderHarness::trades() {
  const std::vector<std::string>& pairs = trader_->engine().settings().pairs;
  const auto tag_named = [&](std::string_view name) {
    const NameList tags = trader_->engine().settings().strategy.module->tags;
    return name.empty() ? -1 : static_cast<int>(std::ranges::find(tags, name) - tags.begin());
  };
  std::vector<Trade> trades;
  for (NamedTrade& named : reader_.trades()) {
    named.trade.pair = static_cast<int>(std::ranges::find(pairs, named.pair) - pairs.begin());
    named.trade.entry_tag = tag_named(named.entry_tag);
    named.trade.exit_tag = tag_named(named.exit_tag);
    trades.push_back(named.trade);
  }
  return trades;
}

}  // namespace lockstep::test
