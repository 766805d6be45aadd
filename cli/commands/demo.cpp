// `lockstep demo`, which runs a simulated exchange and a paper-trading daemon in one process.
#include <algorithm>
#include <iostream>
#include <system_error>

#include "backtest/account_options.hpp"
#include "backtest/api/options.hpp"
#include "backtest/market/contracts.hpp"
#include "backtest/market/requirements.hpp"
#include "backtest/market/trading_mode.hpp"
#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "base/system/output_file.hpp"
#include "base/system/stop_signal.hpp"
#include "base/system/temporary_folder.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/journal_trades.hpp"
#include "cli/support/replay_flags.hpp"
#include "daemon/api/access_files.hpp"
#include "daemon/journal/reader.hpp"
#include "daemon/journal/schema.hpp"
#include "daemon/runtime/daemon.hpp"
#include "daemon/status/describe.hpp"
#include "data/generated.hpp"
#include "exchange/transport/event_loop.hpp"
#include "simulator/simulator.hpp"

namespace lockstep {
namespace {

struct DemoOptions {
  ReplayFlags replay;
  MarketRequest market;
  TradingRequest trading;
  Config config;
  bool listen_given = false;
  bool prints_json = false;
  std::filesystem::path trades;
  bool exit_when_done = false;
  std::filesystem::path policy;
  bool keeps_costs = false;
};

/// The plain demo lasts a minute or two, so its rounds come as often as days do on 5m candles, and
/// its venue errs now and then.
void show_everything(DemoOptions& options) {
  options.replay.simulator.faults.revise = 40;
  const Millis timeframe =
      options.replay.data.request.wanted.timeframe.value_or(generated_timeframe);
  const Millis round = millis_per_day / generated_timeframe * timeframe;
  options.config.policy = {
      .every = round, .train = 2 * round, .probation = round, .search = "sobol:return"};
}

/// Returns the row at which the last demo on this state folder stopped, which must have played this
/// market.
std::size_t row_to_resume(const std::filesystem::path& state, const Market& market) {
  auto journal = JournalReader::open_if_present(state);
  const auto epoch = journal ? journal->latest_epoch() : std::nullopt;
  if (!epoch) return 0;
  const Millis next = journal->next_candle().value_or(0);
  const Millis last = next - epoch->settings.timeframe;
  const Settings same_pairs{.pairs = market.pairs(),
                            .instruments = market.instruments(),
                            .timeframe = market.timeframe()};
  const Market kept = journal->market(same_pairs, last, next);
  const std::size_t row = market.row_from(last);
  if (kept.rows() > 0 && row < market.rows() && market.time(row) == last &&
      !std::ranges::equal(
          kept.row(0), market.row(row),
          [](const Candle& one, const Candle& other) {
            return !exists(one) || !exists(other) || one == other;
          })) {
    throw InputError(
        "{} was traded on other candles; give the same --data or --seed, or a new --state",
        state.string());
  }
  return market.row_from(next);
}

/// Loads the market, and sets the daemon up to see all of its history, as a backtest would.
std::unique_ptr<Simulator> start_exchange(EventLoop& loop, const DemoOptions& options,
                                          Config& config) {
  const StrategyModule& strategy = *config.strategy.module;
  MarketInputs inputs = options.market.load(options.replay.data, strategy);
  Dataset& data = inputs.traded;
  config.pair_list = inputs.pair_list;
  config.column_files = options.market.column_files;
  config.column_request = column_request_for(data, options.replay.data.request.rules);
  for (const Series& series : data.series) config.pairs.push_back(series.pair);
  check_quote(strategy, config.pairs);
  for (std::size_t other = 0; other < inputs.others.size(); ++other) {
    Series& series = inputs.others[other];
    series.pair = strategy.other_pairs[other];
    if (std::ranges::count(data.series, series.pair, &Series::pair) == 0) {
      data.series.push_back(std::move(series));
    }
  }

  for (Series& series : inputs.rates) {
    if (std::ranges::count(data.series, series.pair, &Series::pair) == 0)
      data.series.push_back(std::move(series));
  }

  Market market(std::move(data.series), data.timeframe);
  SimulatorOptions settings = options.replay.options_for(market);
  settle_account_for(config.pairs, config.terms);
  check_liquidation_fee(config.terms);
  for (std::size_t pair = 0; pair < settings.contracts.size(); ++pair) {
    if (const auto& tiers = settings.contracts[pair].tiers; !tiers.empty())
      config.tiers[market.pairs()[pair]] = tiers;
  }
  if (config.terms.spread > 0) settings.spread = config.terms.spread;
  settings.start_at_first_client = true;
  const Millis history = market.time(settings.history) - market.time(0);
  config.warmup_candles = (history + data.timeframe - 1) / data.timeframe;
  config.evaluation.every = std::max(millis_per_hour, 100 * data.timeframe);

  settings.history = std::max(settings.history, row_to_resume(config.state, market));
  log_info("replaying {} candles {}", market.rows() - settings.history,
           describe_speed(settings.speed));
  auto simulator =
      std::make_unique<Simulator>(loop.executor(), std::move(market), data.timeframe, settings);
  config.venue = VenueConfig::at(simulator->endpoint());
  return simulator;
}

std::unique_ptr<Daemon> start_daemon(EventLoop& loop, const DemoOptions& options, Config config) {
  DaemonOptions daemon{.exit_when_done = options.exit_when_done};
  if (!options.prints_json) {
    daemon.announce = [](const std::string& line) { std::cout << line << '\n' << std::flush; };
  }
  try {
    return std::make_unique<Daemon>(loop, config, daemon);
  } catch (const std::system_error& error) {
    if (options.listen_given || error.code() != std::errc::address_in_use) throw;
    config.listen.port = 0;
    return std::make_unique<Daemon>(loop, config, daemon);
  }
}

void run_demo(const DemoOptions& options) {
  std::vector<std::filesystem::path> inputs = options.market.files(options.replay.data);
  std::ranges::copy(options.trading.files(), std::back_inserter(inputs));
  inputs.push_back(options.policy);
  if (const std::filesystem::path& state = options.config.state; !state.empty())
    inputs.insert(inputs.end(), {journal_file(state), token_file(state)});
  check_output(options.trades, inputs);
  const StopSignal stop;
  Config config = options.config;
  config.keep.reset();
  // A replay's column files are complete, so there is nothing to wait for.
  config.column_wait = 0;
  config.strategy = options.trading.strategy;
  config.terms = options.trading.account;
  config.currency = options.market.currency;
  options.market.adjust(config.terms);
  check_terms(config.terms);
  config.evaluation.compute = options.trading.compute;
  config.evaluation.calibrate = !options.keeps_costs;
  if (!options.policy.empty()) config.policy = load_policy(options.policy, config.strategy);
  std::optional<TemporaryFolder> scratch;
  if (config.state.empty()) config.state = scratch.emplace().path();

  // The exchange and the daemon take turns, so one loop serves both faster than two threads would.
  EventLoop loop;
  const auto exchange = start_exchange(loop, options, config);
  const auto daemon = start_daemon(loop, options, config);
  // Only a token that dies with this demo is printed.
  const std::string unlock = scratch ? "#token=" + keep_token(config.state).reveal() : "";
  (options.prints_json ? std::cerr : std::cout)
      << fmt::format(
             "Paper-trading {0} with {1} against a simulated exchange. Ctrl-C stops it.\n"
             "  In a browser   http://{2}/{3}\n"
             "  In a terminal  lockstep status --url http://{2}\n"
             "                 lockstep explain --url http://{2}\n"
             "  As JSON        http://{2}/api/v1/status\n\n",
             join(config.pairs), config.strategy.module->name, daemon->api_address().text(), unlock)
      << std::flush;
  daemon->run(stop.token());

  write_output(options.trades, [&](std::ostream& out) {
    JournalReader journal(config.state);
    write_trades_csv(out, journal);
  });
  const Json status = daemon->status();
  std::cout << (options.prints_json ? to_text(status, 2) + '\n' : '\n' + describe_status(status));
  if (const std::string fault = daemon->strategy_fault(); !fault.empty())
    throw std::runtime_error(fault);
  if (const std::string cause = daemon->evaluation_error(); !cause.empty()) {
    throw std::runtime_error("the last evaluation failed: " + cause);
  }
}

}  // namespace

void declare_demo(Command& command) {
  auto& options = command.keep<DemoOptions>();
  options.replay.declare(command);
  add_options(command, options.trading);
  add_options(command, options.market, options.replay.data.store);
  command.value("paper_fills", "MODE", "quotes (default), or candle for the backtester's rules",
                options.config.fills, from_name<PaperFills>);
  command.text("listen", "HOST:PORT",
               fmt::format("Where to serve the API (default {})", default_api_address),
               [&](const auto& text) {
                 options.config.listen = Address::parse(text);
                 options.listen_given = true;
               });
  command.value("state", "DIR", "Keep the journal there, and resume from it (default: discard it)",
                options.config.state);
  command.value("trades", "FILE.csv", "Write the closed trades there at exit", options.trades);
  command.toggle("exit_when_done", "Exit after the last candle and a last evaluation",
                 options.exit_when_done);
  command.value("policy", "FILE.toml", "Adapt by that file's [adapt] and [feedback]",
                options.policy);
  command.toggle("no_calibration", "Let the backtest keep the assumed costs", options.keeps_costs);
  command.add_json_flag();
  command.run([&] {
    options.prints_json = command.wants_json();
    DatasetRequest& data = options.replay.data;
    // Without files or a timeframe, --pairs chooses from the generated market and not the store.
    const bool needs_finding = data.is_given() || data.request.wanted.timeframe;
    TradingRequest& trading = options.trading;
    meet_requirements(data, *trading.strategy.module);
    suit_strategy(trading.strategy, trading.strategy_text, options.market.pairs,
                  trading.account.leverage, data);
    const StrategyModule& strategy = *trading.strategy.module;
    check_quote(strategy, options.market.pairs);
    if (needs_finding) options.market.resolve(data, strategy);
    constexpr std::array own_market{"data", "timeframe", "speed", "fault", "paper_fills"};
    const std::vector<std::string>& given = command.given();
    if (std::ranges::find_first_of(given, own_market) == given.end()) show_everything(options);
    run_demo(options);
  });
}

}  // namespace lockstep
