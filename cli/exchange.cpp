#include <iostream>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/replay_flags.hpp"
#include "cli/stop_signal.hpp"
#include "exchange/sim/simulator.hpp"
#include "exchange/transport/event_loop.hpp"

namespace lockstep {
namespace {

constexpr std::string_view default_address = "127.0.0.1:9080";

struct Options {
  ReplayFlags replay;
  Address listen = Address::parse(default_address);
  std::filesystem::path certificate;
  std::filesystem::path key;
};

void run(const Options& options) {
  if (options.certificate.empty() != options.key.empty()) {
    throw InputError("--tls-cert and --tls-key go together; give both");
  }
  Dataset data = options.replay.data.load();
  Market market(std::move(data.series), data.timeframe);
  SimulatorOptions settings = options.replay.options_for(market);
  settings.listen = options.listen;
  if (!options.key.empty()) settings.tls = server_tls(options.certificate, options.key);
  const std::size_t candles = market.rows() - settings.history;
  const Millis start = market.time(settings.history);

  const StopSignal stop;
  EventLoop loop;
  const Simulator simulator(loop.executor(), std::move(market), data.timeframe, settings);
  const VenueConfig& venue = simulator.venue();
  std::cout << fmt::format(
                   "# Replaying {0} candles from {1} {2}.\n"
                   "# To trade them, give the daemon's configuration this section:\n"
                   "[market]\npairs = {3}\ntimeframe = \"{4}\"\n"
                   "rest_url = \"http{5}://{6}\"\nstream_url = \"ws{5}://{6}\"\n",
                   candles, format_time(start), describe_speed(settings.speed),
                   to_text(venue.pairs), format_duration(venue.timeframe), settings.tls ? "s" : "",
                   venue.rest.address.text())
            << std::flush;
  loop.run(stop.token());
}

}  // namespace

void declare_exchange(Command& command) {
  auto& options = command.options<Options>();
  command.text({"--venue", "NAME", "Whose protocol to speak (default binance)"},
               [](const auto& name) { VenueConfig::named(name); });
  options.replay.declare(command);
  Param spread = spread_range;
  spread.initial = options.replay.simulator.spread;
  command.number(spread, "Between bid and ask, as a fraction of the price",
                 [&](double value) { options.replay.simulator.spread = value; });
  command.text(
      {"--listen", "HOST:PORT", fmt::format("Where to serve (default {})", default_address)},
      [&](const auto& text) { options.listen = Address::parse(text); });
  command.text({"--tls-cert", "FILE.pem", "Serve over TLS with this certificate"},
               [&](const auto& path) { options.certificate = path; });
  command.text({"--tls-key", "FILE.pem", "The certificate's private key"},
               [&](const auto& path) { options.key = path; });
  command.run([&] { run(options); });
}

}  // namespace lockstep
