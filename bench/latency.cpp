// Times a live daemon from a closing frame to its decision and to its order, over TLS, while sweeps
// at the evaluator's priority keep every core busy.
// In one more run wrk asks for the status as fast as it can. Two more trade 20 pairs, one
// with a standing field of 10,000 sets and one with none, and nothing else beside them.
// Usage: latency CERTIFICATE.pem KEY.pem [field], for 127.0.0.1. The journal goes under $TMPDIR.
#include <algorithm>
#include <iostream>
#include <map>
#include <mutex>
#include <thread>

#include <sched.h>

#include "backtest/run/grid.hpp"
#include "backtest/run/sweep.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "base/system/child_process.hpp"
#include "base/system/temporary_folder.hpp"
#include "daemon/journal/journal.hpp"
#include "daemon/runtime/daemon.hpp"
#include "daemon/runtime/priority.hpp"
#include "daemon/workers/serve.hpp"
#include "exchange/transport/event_loop.hpp"
#include "simulator/simulator.hpp"

namespace lockstep {
namespace {

using Moment = SteadyClock::time_point;

constexpr Millis timeframe = 12 * millis_per_second;
constexpr std::size_t history = 10;
constexpr std::size_t field_sets = 10'000;
constexpr std::size_t settling = 5;  ///< Closes that are not counted, while connections are made.

class Sample {
 public:
  void add(Moment from, Moment to) {
    millis_.push_back(std::chrono::duration<double, std::milli>(to - from).count());
  }

  double at(double share) {
    if (millis_.empty()) throw std::runtime_error("nothing was measured");
    std::ranges::sort(millis_);
    return millis_[static_cast<std::size_t>(share * static_cast<double>(millis_.size() - 1))];
  }
  void print(std::string_view label) {
    std::cout << fmt::format("{:<34}{:>7}{:>9.3f}{:>9.3f}{:>9.3f}\n", label, millis_.size(),
                             at(0.5), at(0.99), at(1));
  }

 private:
  std::vector<double> millis_;
};

/// A market in which each pair's fast average crosses its slow one at every other close.
Market zigzag(std::size_t pairs, std::size_t candles) {
  std::vector<Series> series;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    Series& own =
        series.emplace_back(Series{.pair = fmt::format("P{}/USDT", pair),
                                   .instrument = {Step::of(0.01), Step::of(0.001), 0.001, 5}});
    for (std::size_t row = 0; row < candles; ++row) {
      const double price = (row + pair) % 4 < 2 ? 100 : 101;
      own.candles.push_back({1'704'067'200'000 + static_cast<Millis>(row) * timeframe, price, price,
                             price, price, 1});
    }
  }
  return {std::move(series), timeframe};
}

StrategyChoice quick_cross() {
  StrategyChoice strategy = StrategyChoice::named("ema_cross");
  strategy.params = {2, 3, 0, 0};
  return strategy;
}

void keep_cores_busy(const std::stop_token& stop) {
  yield_to_trading();
  const Market market = zigzag(1, 20'000);
  StrategyChoice strategy = StrategyChoice::named("ema_cross");
  strategy.params = {20, 100, 0.02, 0.04};
  while (!stop.stop_requested())
    sweep(*strategy.module, neighbourhood(strategy), market.job({}, 0, market.rows()),
          {.backend = BackendRequest::simd}, metric_named("total_return"));
}

/// Pins this thread, and those that it starts, to a core, or to any core for -1. That keeps the
/// simulated venue off the daemon's core, as a real one would be.
void run_on_core(int rank) {
  static const cpu_set_t allowed = [] {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return cores;
  }();
  cpu_set_t chosen{};
  for (int core = 0, seen = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed) && (rank < 0 || seen++ == rank)) CPU_SET(core, &chosen);
  }
  sched_setaffinity(0, sizeof chosen, &chosen);
}

struct Timings {
  Sample decision;
  Sample order;
  Sample sync;
  double requests_a_second = 0;
  Json field;  ///< As the status showed it at the end.
};

/// What the venue's and the daemon's threads have seen.
class Stopwatch {
 public:
  void on_close(Millis open) {
    const std::lock_guard lock(mutex_);
    latest_ = closes_[open] = SteadyClock::now();
    awaits_order_ = true;
  }
  void on_decided(Millis open) {
    const Moment now = SteadyClock::now();
    const std::lock_guard lock(mutex_);
    if (closes_.size() > settling && closes_.contains(open))
      timings.decision.add(closes_[open], now);
  }
  void on_request(const HttpRequest& request) {
    const Moment now = SteadyClock::now();
    const std::lock_guard lock(mutex_);
    if (request.method == "POST" && std::exchange(awaits_order_, false) &&
        closes_.size() > settling)
      timings.order.add(latest_, now);
  }
  /// Whether enough time has passed since the latest close for its order, if any, to be done.
  bool is_quiet(SteadyClock::duration period) {
    const std::lock_guard lock(mutex_);
    const auto since = SteadyClock::now() - latest_;
    return since > period * 6 / 10 && since < period * 8 / 10;
  }

  Timings timings;

 private:
  std::mutex mutex_;
  std::map<Millis, Moment> closes_;
  Moment latest_;
  bool awaits_order_ = false;
};

/// Times a synced commit of its own between the closes, as a baseline on the disk that the daemon
/// uses.
void time_syncs(const std::stop_token& stop, Stopwatch& watch, std::chrono::milliseconds period) {
  const TemporaryFolder folder;
  Journal journal(folder.path());
  const Record record = Notice{"benchmark", "a sync"};
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(period / 5);
    if (!watch.is_quiet(period)) continue;
    const Moment start = SteadyClock::now();
    journal.commit({&record, 1}, {}, {}, Journal::Durability::synced);
    watch.timings.sync.add(start, SteadyClock::now());
  }
}

/// wrk stands for clients on other machines, so it takes only what time the daemon leaves.
double requests_a_second(const Address& api, std::chrono::seconds length) {
  const TemporaryFolder folder;
  const std::string said = run_child({find_program("env").value(), "chrt", "--idle", "0", "wrk",
                                      "-t1", "-c32", fmt::format("-d{}s", length.count()),
                                      fmt::format("http://{}/api/v1/status", api.text())},
                                     folder.path())
                               .output;
  constexpr std::string_view label = "Requests/sec:";
  const std::size_t place = said.find(label);
  if (place == std::string::npos || said.find("Non-2xx") != std::string::npos) {
    std::cerr << said;
    return 0;
  }
  return std::stod(said.substr(place + label.size()));
}

enum class Load : std::uint8_t { sweeps, requests, field, none };

Config config_for(const Simulator& venue, const TemporaryFolder& state, Load kind,
                  const char* certificate) {
  Config config;
  config.mode = Mode::live;
  config.state = state.path();
  config.venue = VenueConfig::at(venue.endpoint());
  config.pairs = config.venue.pairs;
  config.warmup_candles = history;
  config.strategy = quick_cross();
  config.terms = {.cash = 1e6, .stake = 100};
  config.account = {Secret("key"), Secret("secret")};
  config.listen.port = 0;
  config.venue.ca_file = certificate;
  config.venue.account_stream = config.venue.stream;
  if (kind == Load::none) config.field.sets = 0;
  if (kind == Load::field) {
    // With the whole budget it neither rests nor shrinks. Short periods make its sets trade.
    config.field = {.sets = field_sets,
                    .memory = 1024,
                    .budget = 1,
                    .space = {"fast=2:10", "slow=3:30", "stop=0:0.05", "target=0:0.1"}};
  }
  return config;
}

Timings measure(std::size_t pairs, std::size_t closes, std::chrono::milliseconds period, Load kind,
                const char* certificate, const char* key) {
  Stopwatch watch;
  const TemporaryFolder state;
  EventLoop venue_loop;
  const Simulator venue(
      venue_loop.executor(), zigzag(pairs, history + settling + closes), timeframe,
      {.tls = server_tls(certificate, key),
       .speed = static_cast<double>(timeframe) / static_cast<double>(period.count()),
       .history = history,
       .start_at_first_client = true,
       .account = sim::AccountOptions{.api_key = "key",
                                      .api_secret = "secret",
                                      .balances = {{"USDT", Decimal::from(1e6)}},
                                      .weight_limit = 1'000'000,
                                      .order_limit = 1'000'000},
       .before_close = [&](Millis open) { watch.on_close(open); },
       .on_request = [&](const HttpRequest& request) { watch.on_request(request); }});
  const Config config = config_for(venue, state, kind, certificate);

  EventLoop loop;
  Daemon daemon(loop, config,
                {.exit_when_done = true,
                 .announce = [](const auto&) {},
                 .on_decided = [&](Millis open) { watch.on_decided(open); }});
  {
    const std::jthread load([&](const std::stop_token& stop) {
      if (kind == Load::sweeps) {
        keep_cores_busy(stop);
        return;
      }
      if (kind != Load::requests) return;
      watch.timings.requests_a_second = requests_a_second(
          daemon.api_address(), duration_cast<std::chrono::seconds>(period * (settling + closes)));
    });
    run_on_core(1);
    venue_loop.start();
    const std::jthread syncs([&](const std::stop_token& stop) { time_syncs(stop, watch, period); });
    run_on_core(0);
    daemon.run({});
    run_on_core(-1);
  }
  venue_loop.stop();
  watch.timings.field = daemon.status().at("field");
  return watch.timings;
}

void print_heading() {
  std::cout << fmt::format("{:<34}{:>7}{:>9}{:>9}{:>9}\n", "Milliseconds", "count", "median", "p99",
                           "most");
}

bool meets(std::string_view target, double measured, double most) {
  std::cout << fmt::format("{}: {:.3f} ms against {:.3f}, {}\n", target, measured, most,
                           measured < most ? "met" : "MISSED");
  return measured < most;
}

/// The field may add a tenth of a millisecond to a typical decision, and half of one to a slow one.
bool field_delays_nothing(const char* certificate, const char* key) {
  constexpr std::size_t pairs = 20;
  constexpr std::size_t closes = 500;
  constexpr std::chrono::milliseconds period(100);
  Timings without = measure(pairs, closes, period, Load::none, certificate, key);
  Timings with = measure(pairs, closes, period, Load::field, certificate, key);
  print_heading();
  without.decision.print("20 pairs, no field, to decision");
  with.decision.print("20 pairs, 10,000 sets, to decision");
  const bool has_run = with.field.at("sets") == field_sets;
  std::cout << fmt::format("The field: {} sets through {}, {} s an update, {}\n",
                           to_text(with.field.at("sets")), to_text(with.field.at("through")),
                           to_text(with.field.at("seconds")), has_run ? "met" : "MISSED");
  const std::array met{
      has_run,
      meets("With the field, median", with.decision.at(0.5), without.decision.at(0.5) + 0.1),
      meets("With the field, p99", with.decision.at(0.99), without.decision.at(0.99) + 0.5)};
  return std::ranges::count(met, false) == 0;
}

}  // namespace
}  // namespace lockstep

int main(int argc, char** argv) try {
  using namespace lockstep;
  serve_if_worker(argc, argv);
  const bool is_field_alone = argc == 4 && std::string_view(argv[3]) == "field";
  if (argc != 3 && !is_field_alone)
    throw std::runtime_error("usage: latency CERTIFICATE.pem KEY.pem [field]");
  set_log_level(LogLevel::error);
  if (is_field_alone) return field_delays_nothing(argv[1], argv[2]) ? 0 : 1;
  Timings one = measure(1, 2000, std::chrono::milliseconds(50), Load::sweeps, argv[1], argv[2]);
  Timings asked = measure(1, 1000, std::chrono::milliseconds(50), Load::requests, argv[1], argv[2]);
  Timings many = measure(500, 20, std::chrono::milliseconds(1500), Load::sweeps, argv[1], argv[2]);
  print_heading();
  one.decision.print("Closing frame to decision");
  one.order.print("Closing frame to order received");
  one.sync.print("One journal sync");
  many.decision.print("500 pairs, to the last decision");
  asked.decision.print("Under wrk, to decision");
  std::cout << fmt::format("Status requests a second: {:.0f} against 5000\n",
                           asked.requests_a_second);
  const std::array met{asked.requests_a_second >= 5000,
                       meets("Decision under wrk, p99", asked.decision.at(0.99), 0.5),
                       meets("Decision, p99", one.decision.at(0.99), 0.5),
                       meets("Order, p99", one.order.at(0.99), one.sync.at(0.99) + 1),
                       meets("500 pairs, most", many.decision.at(1), 50),
                       field_delays_nothing(argv[1], argv[2])};
  return std::ranges::count(met, false) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
