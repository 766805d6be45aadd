#include "daemon/simulation/life.hpp"

#include <algorithm>
#include <cmath>

#include "base/json.hpp"
#include "daemon/simulation/margin_audit.hpp"
#include "daemon/simulation/operator.hpp"
#include "daemon/simulation/perpetual_audit.hpp"
#include "daemon/simulation/plot.hpp"
#include "daemon/simulation/venue_record.hpp"
#include "simulator/binance_usdm/account/simulated_account.hpp"

namespace lockstep::test {
namespace {

class Story {
 public:
  Story(const LifeOptions& options, const Plot& plot)
      : options_(options),
        plot_(plot),
        world_(random_stage(options, plot)),
        operator_(world_, options.seed + 1),
        dice_(options.seed + 0x9E3779B9U) {
    operator_.may_replace_journal = plot.has_gaps;
    operator_.may_cancel_entries = !plot.is_calm;
  }

  /// What the venue has after each candle of a calm life.
  using Course = std::vector<std::array<VenueRecord, 2>>;

  Course play_unbroken() {
    is_unbroken_ = true;
    play_candles();
    return unbroken_;
  }

  Life play(Course unbroken) {
    unbroken_ = std::move(unbroken);
    try {
      play_candles();
      let_faults_stop();
      check_outcome();
      if (plot_.has_second_daemon && life_.faults.empty()) play_with_second_daemon();
    } catch (const std::exception& error) {
      life_.faults.push_back(fmt::format("it ended early: {}", error.what()));
    }
    std::ranges::copy(operator_.faults, std::back_inserter(life_.faults));
    JournalReader& journal = world_.journal();
    life_.journal = dump(journal, {"candles", "orders", "order_events", "fills", "trades", "plans",
                                   "dust", "outside_fees", "equity", "notices"});
    if (!life_.faults.empty() && !is_oanda()) life_.journal += orders_at_venue();
    for (const std::string& act : operator_.acts) life_.journal += "operator | " + act + '\n';
    life_.acts = std::ssize(operator_.acts);
    life_.orders = journal.database().integer("SELECT count(*) FROM orders").value_or(0);
    life_.fills = journal.database().integer("SELECT count(*) FROM fills").value_or(0);
    return life_;
  }

 private:
  bool on_margin() const { return world_.stage().terms.on_margin(); }
  bool is_oanda() const { return world_.stage().is_oanda(); }
  bool is_usdm() const { return world_.stage().is_usdm(); }
  AskVenue ask() {
    return [this](const std::string& call) { return world_.ask(call); };
  }
  VenueRecord record(int pair, const std::optional<Decimal>& shared = std::nullopt) {
    if (is_usdm()) return perpetual_record(world_, pair, !shared);
    return record_of(ask(), world_.stage().pairs[pair], on_margin(), shared);
  }

  /// The venue's orders show what a second daemon, or a run whose journal is lost, has done.
  std::string orders_at_venue() {
    // A life that ended early has not switched the venue's faults off.
    world_.account->clear_faults();
    if (is_usdm()) {
      return join(perpetual_orders(world_, 0, true), "\n") + "\n\n" +
             join(perpetual_orders(world_, 1, true), "\n") + '\n';
    }
    std::string text;
    for (const std::string& pair : world_.stage().pairs) {
      for (const Json& order : rows_of(ask(), "allOrders", pair)) {
        text += "venue";
        for (const char* key : {"symbol", "orderId", "clientOrderId", "side", "type", "origQty",
                                "executedQty", "status", "time", "updateTime"})
          text += " | " + order.at(key).dump();
        text += '\n';
      }
    }
    return text;
  }

  void play_candles() {
    place_own_order();
    if (!plot_.is_calm) let_faults_begin();
    world_.start();
    for (int candle = 0; candle < options_.candles; ++candle) play_candle();
  }

  /// Throws at a difference, so that the journal ends there.
  void compare_with_unbroken() {
    const std::size_t candle = world_.bars().size();
    // Leverage multiplies both a position and what a change of fee does to its size.
    const double leverage = is_usdm() ? world_.stage().terms.leverage : 1;
    const double lot =
        world_.stage().instrument.lot.size() * std::max(1.0, leverage * leverage / 5);
    for (int pair = 0; candle < unbroken_.size() && pair < 2; ++pair) {
      const VenueRecord now = record(pair);
      for (const auto part : {&VenueRecord::deals, &VenueRecord::stops}) {
        const std::string difference =
            compare_deals(now.*part, unbroken_[candle].at(pair).*part, lot);
        if (difference.empty()) continue;
        std::ranges::copy(world_.engine().entry_blocks(), std::back_inserter(life_.faults));
        throw std::runtime_error(
            fmt::format("in candle {}, {} has the {} {}", candle, world_.stage().pairs[pair],
                        part == &VenueRecord::deals ? "fill" : "stop", difference));
      }
    }
  }

  void place_own_order() {
    if (is_usdm()) {
      // An open order would keep the margin mode of its pair from being set, so it is in the spare
      // one.
      world_.by_hand("POST",
                     "order?symbol=CCCUSDT&side=SELL&type=LIMIT&timeInForce=GTC&quantity=1&price="
                     "104&newClientOrderId=mine");
    } else if (is_oanda()) {
      world_.by_hand(
          "POST", "/orders",
          R"({"order":{"type":"LIMIT","instrument":"AAA_USD","units":"-1","price":"4500","clientExtensions":{"id":"mine"}}})");
    } else {
      world_.by_hand("POST",
                     "order?symbol=AAAUSDT&side=SELL&type=LIMIT&timeInForce=GTC&quantity=1&price="
                     "450&newClientOrderId=mine");
    }
  }

  bool own_order_rests() {
    if (is_usdm()) return perpetual_orders(world_, 2).at(0) != "LIMIT SELL 1 CANCELED";
    return is_oanda()
               ? world_.ask("/orders/@mine").at("order").at("state") == "PENDING"
               : world_.ask("order?symbol=AAAUSDT&origClientOrderId=mine").at("status") == "NEW";
  }

  /// Returns null while the daemon is down.
  const PairState* state_of(int pair) const {
    if (!world_.is_running()) return nullptr;
    const std::vector<std::string>& traded = world_.engine().settings().pairs;
    return &world_.engine().state().pairs.at(std::ranges::find(traded, world_.stage().pairs[pair]) -
                                             traded.begin());
  }

  /// The side of the pair's position, as far as it is known.
  double side_in(int pair) const {
    const PairState* const own = state_of(pair);
    return own != nullptr && own->position ? own->position->trip().held.side : 1;
  }

  /// Each life has only some kinds of fault, so that the others do not drown them.
  void let_faults_begin() {
    const auto some = [&](double most) { return dice_.chance(0.5) ? most * dice_.fraction() : 0; };
    world_.weather = {.drop = some(0.1), .delay = some(0.2), .repeat = some(0.3)};
    const auto set = [&](double most, const std::vector<const char*>& faults) {
      for (const char* fault : faults) world_.account->set_fault(fault, some(most));
    };
    if (is_oanda()) {
      set(0.3, {"expire", "refuse_order", "refuse_stop", "drop_event"});
      set(0.1, {"lost_reply", "slow_reply", "server_error", "overload"});
      set(0.02, {"rate_limit", "cut_user_stream", "silent_stream"});
    } else {
      set(0.7, {"cancel_race", "split_fill", "partial_fill", "expire"});
      set(0.3, {"lag", "refuse_stop", "stop_fails", "drop_event"});
      set(0.1, {"lost_reply", "server_error", "overload"});
      set(0.02, {"rate_limit", "clock", "cut_user_stream"});
      set(0.02, is_usdm() ? std::vector{"silent_stream", "key_expires", "deleverage"}
                          : std::vector{"shutdown", "terminate"});
      set(0.3, {"no_fill", "stop_expires"});
      set(0.03, {"order_pause", "orders_used"});
    }
    if (is_usdm()) {
      set(0.1, {"unavailable", "refuse_order"});
      set(0.3, {"late_event", "repeat_event", "stop_not_found", "late_funding"});
      set(0.9, {"stop_stalls"});
    }
    // An order that the venue cancels loses its mark, so a journal that lacks it cannot adopt it.
    venue_cancels_ = plot_.has_gaps && !on_margin() ? 0 : some(0.02);
    world_.account->set_fault("venue_cancel", venue_cancels_);
    const double mortality = 0.015 * dice_.fraction();
    world_.crashes_here = [this, mortality] {
      const bool by_chance = world_.dice.chance(mortality);
      const bool crashes = options_.crash_at ? *options_.crash_at == life_.crash_points : by_chance;
      ++life_.crash_points;
      life_.crashes += crashes ? 1 : 0;
      return crashes;
    };
    world_.downtime = [this] { return world_.dice.below(world_.dice.chance(0.2) ? 20'000 : 500); };
  }

  static double in_cents(double price) { return std::round(price * 100) / 100; }
  double moved(double price, double from, double to) {
    return in_cents(price * (1 + std::lerp(from, to, dice_.fraction())));
  }

  void play_candle() {
    for (int step = 0; step < 6; ++step) {
      for (int pair = 0; pair < 2; ++pair) {
        const double reach = dice_.chance(0.03) ? 0.05 : 0.008;
        world_.quote(pair, bids_.at(pair) = moved(bids_.at(pair), -reach, reach));
      }
      // In a calm life, each quote's orders are through before the next.
      world_.wait(plot_.is_calm ? 600 : 1 + dice_.below(1500));
      if (plot_.is_calm) continue;
      if (dice_.chance(0.04)) surprise();
      if (dice_.chance(plot_.acts / 6)) operator_.act();
    }
    if (plot_.is_calm) end_calm_candle();
    for (int pair = 0; pair < 2; ++pair) draw_cue(pair);
    world_.close(cues_);
    if (is_usdm() && dice_.chance(0.4)) settle_funding();
    if (plot_.is_calm) world_.wait(600);
  }

  void settle_funding() {
    for (int pair = 0; pair < 2; ++pair) {
      const auto rate = static_cast<double>(dice_.below(2001) - 1000) / 1e6;
      world_.futures().settle_funding(pair, {world_.forming_candle(), rate});
    }
  }

  /// The market stands still for an act, which so has no excuse for changing a trade.
  void end_calm_candle() {
    if (dice_.chance(plot_.acts)) {
      if (!is_unbroken_) operator_.act();
      rest(6);
    }
    if (is_unbroken_) {
      unbroken_.push_back({record(0), record(1)});
    } else {
      compare_with_unbroken();
    }
  }

  void draw_cue(int pair) {
    const double bid = bids_.at(pair);
    const Cue before = cues_[pair];
    Cue& cue = cues_[pair] = {dice_.chance(0.5), dice_.chance(0.12), dice_.chance(0.15),
                              dice_.chance(0.1)};
    double side = 1;
    if (on_margin()) {
      cue.go_short = dice_.chance(0.4) && std::exchange(cue.enter, false);
      side = cue.go_short || (!cue.enter && side_in(pair) < 0) ? -1 : 1;
    }
    if (dice_.chance(0.4)) cue.limit = moved(bid, -0.01 * side, 0.002 * side);
    // Now and then a level lies beyond the price already.
    cue.stop =
        dice_.chance(0.3) && before.stop > 0 ? before.stop : moved(bid, -0.05 * side, 0.002 * side);
    cue.target = dice_.chance(0.5) ? before.target : moved(bid, -0.002 * side, 0.04 * side);
    if (dice_.chance(0.2)) cue.target = 0;
    // Positions last longer, and so grow older than the warm-up.
    if (plot_.is_mindful && dice_.chance(0.7)) cue.target = 0;
    // Now and then the stop lies outside the venue's band.
    const bool may_stray =
        !plot_.is_mindful && !on_margin() && std::ssize(world_.bars()) + 1 < options_.candles;
    if (before.stop < 10 && cue.stop == before.stop) cue.stop = moved(bid, -0.05, -0.01);
    if (may_stray && dice_.chance(0.03)) cue.stop = 5;
  }

  void surprise() {
    const int pair = static_cast<int>(dice_.below(2));
    world_.weather.cut_off = false;
    world_.disk = Disk::has_room;
    for (int each = 0; each < 2; ++each) world_.set_open(each, true);
    const std::int64_t kind = dice_.below(10);
    if (kind == 0) world_.weather.cut_off = true;
    if (kind == 1) world_.weather.stream_is_deaf = true;
    if (kind == 2) world_.disk = plot_.has_gaps ? Disk::full : Disk::has_reserve;
    if (kind == 3) world_.account->set_status(pair, dice_.chance(0.5) ? "HALT" : "CANCEL_ONLY");
    if (kind == 3 && is_oanda() && dice_.chance(0.7)) world_.set_open(pair, false);
    if (kind == 4 && is_oanda()) close_by_hand(pair);
    if (kind >= 4 && kind != 5 && is_usdm()) close_at_venue(pair);
    if (kind == 4 && !on_margin())
      world_.account->set_instrument(pair, {Step::of(0.05), Step::of(0.002), 0.002, 5});
    if (kind == 5) world_.instruct({Instruction::Kind::flatten});
    if (kind >= 5) world_.instruct({Instruction::Kind::resume});
  }

  void close_by_hand(int pair) {
    const Json units{
        {side_in(pair) > 0 ? "longUnits" : "shortUnits", dice_.chance(0.5) ? "ALL" : "1"}};
    try {
      world_.by_hand("PUT", pair == 0 ? "/positions/AAA_USD/close" : "/positions/EUR_USD/close",
                     units.dump());
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): there may be none
    }
  }

  /// Closes all or part of a perpetual position in one of the ways that the daemon never asked for.
  void close_at_venue(int pair) {
    sim::binance::usdm::SimulatedAccount& venue = world_.futures();
    const Decimal held = venue.records().holdings.positions[pair].amount;
    const std::int64_t kind = dice_.below(5);
    if (held.is_zero()) return;
    if (kind == 0) venue.liquidate(pair);
    if (kind == 1) venue.deleverage(pair, dice_.chance(0.5) ? 1 : 0.4);
    if (kind == 2) venue.set_status(pair, "DELISTED");
    if (kind < 3) return;
    try {
      world_.by_hand(
          "POST", fmt::format("order?symbol={}&side={}&type=MARKET&reduceOnly=true&quantity={}",
                              pair == 0 ? "AAAUSDT" : "BBBUSDT", held > Decimal() ? "SELL" : "BUY",
                              kind == 3 ? "90" : "0.05"));
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the faults hit it too
    }
  }

  void let_faults_stop() {
    world_.crashes_here = [] { return false; };
    world_.weather = {};
    world_.disk = Disk::has_room;
    world_.account->clear_faults();
    for (int pair = 0; pair < 2; ++pair) world_.set_open(pair, true);
    // A daemon that has crashed comes back by itself.
    while (!world_.is_running()) world_.wait(500);
    world_.instruct({Instruction::Kind::resume});
    // The daemon sits a ban out, although the venue has lifted it.
    const auto is_banned = [&] {
      // The 429 of a request that was under way may be the last that it has heard.
      const std::string blocks = join(world_.engine().entry_blocks());
      return blocks.find("HTTP 418") != std::string::npos ||
             blocks.find("HTTP 429") != std::string::npos;
    };
    for (int minute = 0; minute < 10 && is_banned(); ++minute) rest(60);
    // Restarts may have used up the minute's request weight, by a clock that ran ahead.
    rest(80);
  }

  void rest(int seconds) {
    for (int second = 0; second < seconds; second += 2) {
      for (int pair = 0; pair < 2; ++pair) world_.quote(pair, bids_.at(pair));
      world_.wait(2000);
    }
  }

  /// `stops` are by the stage's pairs.
  void check(const char* when, const std::vector<double>& stops = {}) {
    const Settings& settings = world_.engine().settings();
    Known known{world_.stage().own, {}, plot_.has_gaps, operator_.has_lost_journal()};
    known.own[settings.account_currency()] -=
        Decimal::from(settings.terms.cash - world_.stage().terms.cash);
    const std::vector<std::string>& all = world_.stage().pairs;
    for (std::size_t pair = 0; !stops.empty() && pair < settings.pairs.size(); ++pair)
      known.stops.push_back(stops.at(std::ranges::find(all, settings.pairs[pair]) - all.begin()));
    std::vector<std::string> faults = audit_any(world_, known);
    for (const auto& more : {world_.engine().entry_blocks(), record(0).faults, record(1).faults})
      faults.insert(faults.end(), more.begin(), more.end());
    for (const std::string& fault : faults)
      life_.faults.push_back(fmt::format("{}: {}", when, fault));
  }

  /// The stop that mindful.hpp has for the position when it has run unbroken, worked out afresh.
  double unbroken_stop(int pair) const {
    const PairState& own = *state_of(pair);
    if (!own.position) return 0;
    const double side = side_in(pair);
    double stop = 0;
    for (const Bar& bar : world_.bars()) {
      const Candle& candle = bar.candles.at(pair).value();
      const double trail = candle.close * (1 - side * 0.04);
      if (bar.time == own.position->signal_time()) stop = candle.low;
      if (bar.time > own.position->signal_time() && side * trail > side * stop) stop = trail;
    }
    return world_.rules().pairs.at(pair).instrument.tick.toward(-side, stop);
  }

  /// An adopted position keeps the stop that it was found with, for as long as that is nearer.
  double stop_after_adoption(int pair, double asked) {
    const Plan& plan = state_of(pair)->plan;
    const bool is_nearer = side_in(pair) * plan.levels.stop > side_in(pair) * asked;
    const bool is_adopted =
        operator_.has_replaced_journal() || (plot_.has_gaps && has_adopted_fills(pair));
    return is_adopted && plan.inherits_stop && is_nearer ? plan.levels.stop : asked;
  }

  /// The journal may have adopted fills, such as those that a full disk kept from it.
  bool has_adopted_fills(int pair) {
    return world_.journal()
        .database()
        .query("SELECT 1 FROM adopted_holdings WHERE pair = ?", world_.stage().pairs.at(pair))
        .next();
  }

  void check_outcome() {
    check("once the faults had stopped");
    const auto books = [&] {
      return dump(world_.journal(), {"orders", "fills", "trades", "dust", "outside_fees"});
    };
    const std::string before = books();
    world_.kill();
    world_.start();
    rest(10);
    if (books() != before) life_.faults.emplace_back("a second recovery changed the books");

    // These stops are known here, where the first check had to take the journal's word for them.
    std::vector stops{moved(bids_[0], -0.05 * side_in(0), -0.02 * side_in(0)),
                      moved(bids_[1], -0.05 * side_in(1), -0.02 * side_in(1)), 0.0};
    world_.close(
        {{.stop = stops[0]},
         {.stop = stops[1], .target = moved(bids_[1], 0.02 * side_in(1), 0.05 * side_in(1))},
         {}});
    rest(4);
    for (int pair = 0; pair < 2; ++pair)
      stops[pair] = stop_after_adoption(pair, plot_.is_mindful ? unbroken_stop(pair) : stops[pair]);
    check("a candle later", stops);
    if (venue_cancels_ == 0 && !own_order_rests()) {
      life_.faults.emplace_back("the user's own order was touched");
    }
  }

  /// The first daemon's books are then no longer the venue's, but the second must do no harm, and
  /// each must notice the other.
  void play_with_second_daemon() {
    const std::array daemons{&world_.daemon(), &world_.start_copy()};
    // What the first does before the second has read the history would pass for its own past.
    rest(6);
    const std::array before{record(0), record(1)};
    operator_.acts.emplace_back("a second daemon");
    plot_.is_calm = true;
    plot_.acts = 0;
    for (int candle = 0; candle < 6; ++candle) play_candle();
    rest(10);
    for (int pair = 0; pair < 2; ++pair) {
      // Only a stop's cancellation can settle which of them sells, and a sale leaves up to a lot.
      const VenueRecord after = record(pair, before.at(pair).without_stop + Decimal::from(0.002));
      for (const std::string& fault : after.faults)
        life_.faults.push_back("with a second daemon: " + fault);
      for (const std::string& name : after.client_ids) {
        // Both journals have the orders from before the copy.
        if (std::ranges::count(before.at(pair).client_ids, name) > 0) continue;
        for (const std::size_t sender : {0, 1}) {
          if (name.find(daemons.at(sender)->engine().mark().run) != std::string::npos &&
              join(daemons.at(1 - sender)->engine().alerts()).find("did not send") ==
                  std::string::npos) {
            life_.faults.push_back("a daemon has not noticed the other's " + name);
          }
        }
      }
    }
  }

  LifeOptions options_;
  Plot plot_;
  Rehearsal world_;
  Operator operator_;
  Dice dice_;  ///< These are not the world's dice, so that a crash does not change the market.
  std::array<double, 2> bids_{100, 100};
  std::vector<Cue> cues_{3};
  bool is_unbroken_ = false;
  Course unbroken_;
  double venue_cancels_ = 0;
  Life life_;
};

}  // namespace

std::vector<std::string> audit_any(Rehearsal& world, const Known& known) {
  if (world.stage().is_usdm()) return audit_perpetuals(world, known);
  const auto ask = [&](const std::string& call) { return world.ask(call); };
  return (world.stage().is_oanda() ? audit_margin : audit)(world.journal(), ask, known);
}

Life live_a_life(const LifeOptions& options) {
  const Plot plot = Plot::of(options);
  return Story(options, plot)
      .play(plot.is_calm ? Story(options, plot).play_unbroken() : Story::Course());
}

}  // namespace lockstep::test
