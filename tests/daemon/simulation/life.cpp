#include "daemon/simulation/life.hpp"

#include <algorithm>
#include <cmath>

#include "base/json.hpp"
#include "daemon/simulation/margin_audit.hpp"
#include "daemon/simulation/rehearsal.hpp"

namespace lockstep::test {
namespace {

Stage random_stage(const LifeOptions& options) {
  Dice dice(~options.seed);
  Stage stage{.pairs = {"AAA/USDT", "BBB/USDT"},
              .seed = options.seed,
              .journal_after_sending = options.journal_after_sending};
  if (options.venue == "oanda") {
    stage.venue = options.venue;
    stage.pairs = {"AAA/USD", "EUR/USD"};
    stage.currency = dice.chance(0.5) ? "EUR" : "USD";
    stage.instrument = {Step::of(0.01), Step::of(1), 1};
    stage.own = {{stage.currency, Decimal::from(77)}};
    // With all of it staked, a bad move closes the account out.
    stage.terms = dice.chance(0.3) ? Terms{.cash = 1000, .leverage = 19}
                                   : Terms{.cash = 1000, .stake = 200, .leverage = 5};
    return stage;
  }
  // Near the venue's minimum, partial fills strand coins.
  stage.terms.stake = dice.chance(0.3) ? 12 : 200;
  stage.account.fees_in_bnb = dice.chance(0.3);
  stage.account.market_stops = dice.chance(0.7);
  stage.own = {{"USDT", Decimal::from(77)}, {"AAA", Decimal::from(dice.chance(0.5) ? 50 : 1)}};
  if (stage.account.fees_in_bnb) stage.own["BNB"] = Decimal::from(dice.chance(0.5) ? 1 : 0.002);
  return stage;
}

class Story {
 public:
  explicit Story(const LifeOptions& options)
      : options_(options), world_(random_stage(options)), dice_(options.seed + 0x9E3779B9U) {}

  Life play() {
    try {
      place_own_order();
      let_faults_begin();
      world_.start();
      for (int candle = 0; candle < options_.candles; ++candle) play_candle();
      let_faults_stop();
      check_outcome();
    } catch (const std::exception& error) {
      life_.faults.push_back(fmt::format("the daemon stopped: {}", error.what()));
    }
    JournalReader& journal = world_.journal();
    life_.journal = dump(journal, {"orders", "order_events", "fills", "trades", "plans", "dust",
                                   "outside_fees", "equity", "notices"});
    life_.orders = journal.database().integer("SELECT count(*) FROM orders").value_or(0);
    life_.fills = journal.database().integer("SELECT count(*) FROM fills").value_or(0);
    return life_;
  }

 private:
  bool on_margin() const { return world_.stage().terms.on_margin(); }

  void place_own_order() {
    if (on_margin()) {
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
    return on_margin()
               ? world_.ask("/orders/@mine").at("order").at("state") == "PENDING"
               : world_.ask("order?symbol=AAAUSDT&origClientOrderId=mine").at("status") == "NEW";
  }

  /// Of the position, as far as it is known.
  double side_in(int pair) const {
    if (!world_.is_running()) return 1;
    const auto& holding = world_.engine().state().pairs[pair].holding;
    return holding ? holding->trip().held.side : 1;
  }

  /// Each life has only some kinds, so that the others do not drown them.
  void let_faults_begin() {
    const auto some = [&](double most) { return dice_.chance(0.5) ? most * dice_.fraction() : 0; };
    world_.weather = {.drop = some(0.1), .delay = some(0.2), .repeat = some(0.3)};
    const auto set = [&](double most, const std::vector<const char*>& faults) {
      for (const char* fault : faults) world_.account->set_fault(fault, some(most));
    };
    if (on_margin()) {
      set(0.3, {"expire", "refuse_order", "refuse_stop", "drop_event"});
      set(0.1, {"lost_reply", "slow_reply", "server_error", "overload"});
      set(0.02, {"rate_limit", "cut_user_stream", "silent_stream"});
    } else {
      set(0.7, {"cancel_race", "split_fill", "partial_fill", "expire"});
      set(0.3, {"lag", "refuse_stop", "stop_fails", "drop_event"});
      set(0.1, {"lost_reply", "server_error", "overload"});
      set(0.02, {"rate_limit", "clock", "cut_user_stream", "shutdown", "terminate"});
      set(0.3, {"no_fill", "stop_expires"});
      set(0.03, {"order_pause", "orders_used"});
    }
    venue_cancels_ = some(0.02);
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
      world_.wait(1 + dice_.below(1500));
      if (dice_.chance(0.04)) surprise();
    }
    for (int pair = 0; pair < 2; ++pair) draw_cue(pair);
    world_.close(cues_);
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
  }

  void surprise() {
    const int pair = static_cast<int>(dice_.below(2));
    world_.weather.cut_off = world_.disk_is_full = false;
    for (int each = 0; each < 2; ++each) world_.set_open(each, true);
    const std::int64_t kind = dice_.below(10);
    if (kind == 0) world_.weather.cut_off = true;
    if (kind == 1) world_.weather.stream_is_deaf = true;
    if (kind == 2) world_.disk_is_full = true;
    if (kind == 3) world_.account->set_status(pair, dice_.chance(0.5) ? "HALT" : "CANCEL_ONLY");
    if (kind == 3 && on_margin() && dice_.chance(0.7)) world_.set_open(pair, false);
    if (kind == 4 && on_margin()) close_by_hand(pair);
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

  void let_faults_stop() {
    world_.crashes_here = [] { return false; };
    world_.weather = {};
    world_.disk_is_full = false;
    world_.account->clear_faults();
    for (int pair = 0; pair < 2; ++pair) world_.set_open(pair, true);
    world_.start();
    world_.instruct({Instruction::Kind::resume});
    // The daemon sits a ban out, although the venue has lifted it.
    for (int minute = 0;
         minute < 10 && join(world_.engine().entry_blocks()).find("418") != std::string::npos;
         ++minute)
      rest(60);
    rest(60);
  }

  void rest(int seconds) {
    for (int second = 0; second < seconds; second += 2) {
      for (int pair = 0; pair < 2; ++pair) world_.quote(pair, bids_.at(pair));
      world_.wait(2000);
    }
  }

  void check(const char* when, std::vector<double> stops = {}) {
    const auto ask = [&](const std::string& call) { return world_.ask(call); };
    std::vector<std::string> faults = (on_margin() ? audit_margin : audit)(
        world_.journal(), ask, {world_.stage().own, std::move(stops)});
    std::ranges::copy(world_.engine().entry_blocks(), std::back_inserter(faults));
    for (const std::string& fault : faults)
      life_.faults.push_back(fmt::format("{}: {}", when, fault));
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
    const std::vector stops{moved(bids_[0], -0.05 * side_in(0), -0.02 * side_in(0)),
                            moved(bids_[1], -0.05 * side_in(1), -0.02 * side_in(1))};
    world_.close(
        {{.stop = stops[0]},
         {.stop = stops[1], .target = moved(bids_[1], 0.02 * side_in(1), 0.05 * side_in(1))}});
    rest(4);
    check("a candle later", stops);
    if (venue_cancels_ == 0 && !own_order_rests()) {
      life_.faults.emplace_back("the user's own order was touched");
    }
  }

  LifeOptions options_;
  Rehearsal world_;
  Dice dice_;  ///< Apart from the world's, so that a crash does not change the market.
  std::array<double, 2> bids_{100, 100};
  std::vector<Cue> cues_{2};
  double venue_cancels_ = 0;
  Life life_;
};

}  // namespace

Life live_a_life(const LifeOptions& options) { return Story(options).play(); }

}  // namespace lockstep::test
