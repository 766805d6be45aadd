#pragma once

#include "daemon/journal/backup.hpp"
#include "daemon/live/live_fixture.hpp"
#include "daemon/simulation/venue_record.hpp"
#include "support/files.hpp"

namespace lockstep::test {

/// On either venue, with coins of the operator's that a second sale would take.
struct Adopting : Live {
  Scratch scratch;

  void begin_at(std::string_view venue) {
    if (venue == "oanda") {
      stage = margin_stage();
    } else {
      stage.own = {{"AAA", Decimal::from(20)}, {"USDT", Decimal::from(50)}};
    }
    stage.strategy = test_strategy("mindful");
    begin();
  }
  void take_backup() const { back_up(world->journal().folder(), scratch / "backup"); }
  void come_back(const std::function<void(SimulatedDaemon&)>& with) const {
    world->kill();
    world->wait(8000);
    with(world->daemon());
    world->start();
    world->wait(4000);
    quote(99.99);
  }
  void restore() const {
    come_back([&](SimulatedDaemon& daemon) { daemon.put_back(scratch / "backup"); });
  }
  void lose_journal() const { come_back(&SimulatedDaemon::lose_journal); }
  void sell_by_hand(const std::string& quantity) const {
    world->by_hand("POST", "order?symbol=AAAUSDT&side=SELL&type=MARKET&quantity=" + quantity);
  }
  /// Requests with that in their target get no further than a proxy.
  void lose_requests(const std::string& with) const {
    world->weather.stand_in = [with](const HttpRequest& request) -> std::optional<HttpResponse> {
      if (request.target.find(with) == std::string::npos) return std::nullopt;
      return HttpResponse{502, "<html>"};
    };
  }
  /// The market order that the cue leads to is the last that reaches the journal or the venue, but
  /// for the stop that is sent along with a partial exit.
  void die_unanswered(const Cue& cue) const {
    world->weather.stand_in = [&](const HttpRequest& request) -> std::optional<HttpResponse> {
      if (world->disk == Disk::full && !cue.halve) return HttpResponse{502, "<html>"};
      if (request.target.find("MARKET") != std::string::npos) world->disk = Disk::full;
      return std::nullopt;
    };
    signal(cue);
    world->kill();
    world->disk = Disk::has_room;
    world->weather = {};
  }
  /// Leaves a limit entry resting, with a stop on the part that has filled.
  void begin_to_fill() {
    begin_at("binance");
    signal({.enter = true, .limit = 99, .stop = 90});
    world->account->inject("partial_fill");
    world->quote(0, 98.5);
    quote(99.99);
    REQUIRE_THAT(venue_orders(), has("PARTIALLY_FILLED; STOP_LOSS"));
  }
  /// Leaves the journal with a stop on half of the position, and a lost exit for the other half.
  void begin_to_halve() {
    begin_at("binance");
    signal({.enter = true, .stop = 90});
    lose_requests("MARKET");
    signal({.halve = true, .stop = 90});
    REQUIRE_THAT(venue_orders(), Catch::Matchers::EndsWith("STOP_LOSS SELL 0.5 NEW at 95.99"));
    world->weather = {};
  }

  VenueRecord record() const {
    const auto ask = [&](const std::string& call) { return world->ask(call); };
    return record_of(ask, stage.pairs.front(), stage.terms.on_margin());
  }
  /// Such as "+-" for a purchase and a sale.
  std::string deals() const {
    std::string signs;
    for (const Deal& deal : record().deals) signs += deal.quantity > 0 ? '+' : '-';
    return signs;
  }
  std::string doubted() const {
    const auto& coins = world->engine().state().controls.doubted_coins;
    return coins.empty() ? "0" : coins.begin()->second;
  }
  double stop() const { return record().stops.size() == 1 ? record().stops.front().price : 0; }
};

}  // namespace lockstep::test
