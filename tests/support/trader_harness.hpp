#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "daemon/journal/reader.hpp"
#include "daemon/runtime/trader.hpp"
#include "support/markets.hpp"

namespace lockstep::test {

/// Thrown from a hook, to stop a TraderHarness where a process might die.
struct Crash : std::exception {};

Settings settings_of(const Scenario& scenario, PaperFills fills);
std::vector<Bar> bars_of(const Market& market);

/// The real engine, journal and paper broker on a state folder, with no event loop. Dropping it is
/// a crash: nothing more is written.
class TraderHarness {
 public:
  /// Called before the broker hears of each request.
  using BeforeSend = std::function<void(const OrderTicket&)>;

  TraderHarness(const std::filesystem::path& folder, const Settings& settings,
                BeforeSend before_send = {}, Trader::Observer observer = {},
                const RiskLimits& limits = {}, ColumnFiles columns = {});

  /// Hands over the bars that the journal has not seen, and flushes.
  void play(std::span<const Bar> bars);
  /// Runs and journals an evaluation, and returns its result.
  Json evaluate();
  /// Gives the closed trades, with each pair and tag numbered as the settings do.
  std::vector<Trade> trades();

  Trader& trader() { return *trader_; }
  JournalReader& reader() { return reader_; }

 private:
  std::filesystem::path folder_;
  Journal journal_;
  JournalReader reader_;
  std::unique_ptr<Trader> trader_;
};

}  // namespace lockstep::test
