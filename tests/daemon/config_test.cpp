#include "daemon/config/config.hpp"

#include <map>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace lockstep::test {
namespace {

// Five lines, ending inside [market].
constexpr std::string_view least =
    "[strategy]\nname = \"ema_cross\"\n[market]\npairs = [\"BTC/USDT\"]\ntimeframe = \"5m\"\n";

}  // namespace

TEST_CASE("a parameter file stands in for the table of parameters") {
  const Scratch scratch;
  const auto load = [&](const std::string& params, const std::string& more = "") {
    scratch.write("best.json", params);
    const std::string text =
        "[strategy]\nparams_file = 'best.json'\n" + more + std::string(least.substr(11));
    return load_config(scratch.write("bot.toml", text)).strategy.params;
  };
  const std::string good = R"({"strategy": "ema_cross", "params": {"slow": 90, "stop": 0.0125}})";
  CHECK(load(good) == std::vector{12.0, 90.0, 0.0125, 0.0});
  CHECK_THROWS_WITH(load(good, "params.fast = 3\n"), has("keep one of the two"));
  for (const auto& [params, cause] : std::map<std::string, std::string>{
           {R"({"strategy": "other", "params": {}})", "is for the strategy 'other'"},
           {R"({"stratgy": "other", "params": {}})", "unknown key 'stratgy'"},
           {R"({"format": 2, "params": {}})", "reads format 1"},
           {R"({"params": {"fast": 1.5}})", "fast"},
           {R"({"params": {"fsat": 5}})", "fsat"},
           {R"({"params": {"fast": "5"}})", "must be a number"},
           {R"({"params": {"fast": 5, "fast": 6}})", "given twice"},
           {R"({"params": {"fast": 5)", "not a parameter file"}}) {
    CHECK_THROWS_WITH(load(params), has("best.json") && has(cause));
  }
}

TEST_CASE("mistakes in guards, policies and alerts are refused by their key") {
  const Scratch scratch;
  scratch.write("hook", "hooks.example/SECRET");
  for (const auto& [keys, cause] : std::map<std::string, std::string>{
           {"guard.gap = 'stop'", "guard.gap"},
           {"guard.max_gap = 2", "guard.max_gap"},
           {"adapt.every = '1h'", "must be shorter"},
           {"adapt.space = ['fsat=2:9']", "adapt.space"},
           {"adapt.search = 'sobol:shrape'", "adapt.search"},
           {"adapt.constraints = ['fast <']", "adapt.constraints"},
           {"field.sets = 1", "field.sets: one set is no field"},
           {"field.sets = 2000000", "field.sets"},
           {"field.budget = 0", "field.budget"},
           {"field.period = '3m'", "m is minutes"},
           {"field.space = ['fsat']", "field.space"},
           {"field.constraints = ['sharpe > 1']", "field.constraints: 'sharpe > 1' reads a result"},
           {"feedback.drop_below = -0.2", "window"},
           {"alerts.slack = 'https://hooks.example/SECRET'", "never hold it"},
           {"alerts.slack = 'file:hook'", "must hold a URL"},
           {"alerts.telegram_chat = '1'", "telegram_token"},
           {"alerts.topics = ['trade']", "trades"}}) {
    CHECK_THROWS_WITH(load_config(scratch.write("bot.toml", keys + '\n' + std::string(least))),
                      has(cause) && !has("SECRET"));
  }
  scratch.write("token", "123:abc");
  const Config config = load_config(scratch.write(
      "bot.toml",
      "alerts = {telegram_token = 'file:token', telegram_chat = '-7'}\n" + std::string(least)));
  CHECK(config.alerts.channels.at(0).target.reveal() == "/bot123:abc/sendMessage");
  CHECK(config.policy.ranges(config.strategy) ==
        std::vector<std::string>{"fast=6:24", "slow=13:52"});
}

TEST_CASE("the example shows the defaults, and names Binance's public data hosts") {
  const Scratch scratch;
  const Config defaults = load_config(scratch.write("least.toml", std::string(least)));
  const Config example = load_config(LOCKSTEP_SOURCE "/examples/paper.toml");
  CHECK(example.terms == defaults.terms);
  CHECK(describe_policy(example.policy, example.strategy) ==
        describe_policy(defaults.policy, defaults.strategy));
  CHECK(example.strategy.params == defaults.strategy.params);
  CHECK(example.warmup_candles == defaults.warmup_candles);
  CHECK(example.warmup_limit == defaults.warmup_limit);
  CHECK(example.column_wait == defaults.column_wait);
  CHECK(example.candle_deadline == defaults.candle_deadline);
  CHECK(example.evaluation.every == defaults.evaluation.every);
  CHECK(example.evaluation.window == defaults.evaluation.window);
  CHECK(example.listen.text() == defaults.listen.text());
  CHECK((defaults.mode == Mode::paper && example.mode == Mode::paper));
  CHECK(defaults.fills == PaperFills::quotes);
  CHECK(defaults.listen.is_loopback());
  CHECK(defaults.state == scratch / "state");
  CHECK((example.venue.rest.tls && example.venue.stream.tls));
  CHECK(example.venue.rest.address.text() == "data-api.binance.vision:443");
  CHECK(example.venue.stream.address.text() == "data-stream.binance.vision:443");
}

TEST_CASE("every key is read") {
  const Scratch scratch;
  const Config config = load_config(scratch.write("all.toml",
                                                  "\xEF\xBB\xBF"
                                                  R"(
    state = "a/b"
    strategy = {name = "ema_cross", column_wait = "6s", params = {fast = 5, stop = 0.25}}
    account = {cash = 50, stake = 5, max_open = 2, fee = 0.002, slippage = 0}
    paper.fills = "candle"
    evaluation = {every = "2h", window = "1w", backend = "scalar", threads = 3}
    api = {listen = "[::1]:1", hosts = ["Bot.Example.org", "fd00::1"]}
    log.level = "debug"
    [risk]
    max_order = 1
    max_position = 2
    max_daily_loss = 0.3
    max_drawdown = 0.4
    max_orders_a_minute = 5
    price_band = 0.6
    max_signal_age = "7s"
    [market]
    pairs = ["eth/btc"]
    timeframe = "7m"
    warmup_candles = 9
    warmup_limit = 90
    candle_deadline = "8s"
    rest_url = "http://127.0.0.1:1"
    stream_url = "wss://127.0.0.1:2"
  )"));
  CHECK(config.state == scratch / "a/b");
  CHECK(config.strategy.params == std::vector<double>{5, 26, 0.25, 0});
  CHECK(config.terms == AccountSettings{50, 5, 2, 0.002, 0.002, 0});
  CHECK(config.fills == PaperFills::candle);
  CHECK((config.evaluation.every == 7'200'000 && config.evaluation.window == 604'800'000));
  CHECK(evaluation_backend(config).detail == "1 lane, 3 threads");
  CHECK((config.listen.port == 1 && config.log_level == LogLevel::debug));
  CHECK(config.venue.pairs == std::vector<std::string>{"ETH/BTC"});
  CHECK((config.venue.timeframe == 420'000 && config.candle_deadline == 8000));
  CHECK((config.warmup_candles == 9 && config.venue.stream.address.port == 2));
  CHECK((config.warmup_limit == 90 && config.column_wait == 6000));
  CHECK(config.api_hosts == std::vector<std::string>{"bot.example.org", "fd00::1"});
  const RiskLimits& risk = config.risk;
  CHECK((risk.max_order == 1 && risk.max_position == 2 && risk.max_daily_loss == 0.3));
  CHECK((risk.max_drawdown == 0.4 && risk.max_orders_a_minute == 5 && risk.price_band == 0.6));
  CHECK(risk.max_signal_age == 7000);
}

TEST_CASE("a configuration that is too deep is refused, wherever the depth is") {
  const auto times = [](const std::string& part, int count) {
    std::string text;
    for (int done = 0; done < count; ++done) text += part;
    return text;
  };
  const Scratch scratch;
  const auto refusal = [&](const std::string& lines) -> std::string {
    try {
      load_config(scratch.write("a.toml", "# one line\n" + lines + '\n' + std::string(least)));
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  const std::string key = times("a.", 32'000) + "a";
  for (const std::string& lines :
       {key + " = 1", "[" + key + "]", "[[" + key + "]]", "x = {" + key + " = 1}",
        times(R"("=" . '#' . )", 5000) + "a = 1", times("a.", 16) + "a = 1",
        // None of these strings may hide the key after it.
        R"(x = {a = "\\", b = '\', c = """a"""", d = '''"''''', e = "", )" + key + " = 1}"}) {
    CHECK_THAT(refusal(lines), has("a.toml:2: a key has more than 16 parts"));
  }
  for (const std::string& lines :
       {"x = " + times("[", 17) + times("]", 17), "x = " + times("{a = ", 10'000)}) {
    CHECK_THAT(refusal(lines), has("a.toml:2: arrays and tables are nested more than 16 deep"));
  }

  CHECK_THAT(refusal(times("a.", 15) + "a = 1"), has("unknown key 'a'"));
  CHECK_THAT(refusal("x = [" + times("[0.5], ", 100) + "]"), has("unknown key 'x'"));
  const std::string marks = times(".[{", 40);
  CHECK(refusal("state = '" + marks + "' # " + marks).empty());
  CHECK(refusal("state = \"\"\"\n\"" + marks + "\"\"\"").empty());
}

TEST_CASE("a wrong configuration is refused with its line and the mend") {
  const auto more = [](const std::string& lines) { return std::string(least) + lines; };
  const auto [content, message] = GENERATE_COPY(table<std::string, std::string>({
      {more("pair = 1"), ":6: unknown key 'pair' in [market]; did you mean 'pairs'?"},
      {more("[acount]"), ":6: unknown key 'acount'; did you mean 'account'?"},
      {more("[strategy.params]\nperiod = 1"),
       ":7: unknown key 'period' in [strategy.params]; choose"},
      {more("[strategy.params]\nfast = 1"),
       ":7: strategy.params.fast: fast cannot be 1; give a whole"},
      {more("[strategy.params]\nfast = 2.5"), ":7: strategy.params.fast: fast cannot be 2.5"},
      {more("[account]\nfee = nan"), ":7: account.fee: fee cannot be nan"},
      {more("[account]\nfee = \"0.1\""), ":7: account.fee: must be a number"},
      {more("[account]\nstake = 20000"), ":7: account.stake: a stake of 20000 is more than"},
      {more("[paper]\nfills = \"candles\""),
       ":7: paper.fills: 'candles' is not known; did you mean"},
      {more("[evaluation]\nevery = 60"), ":7: evaluation.every: must be text"},
      {more("[api]\nlisten = \"8080\""), ":7: api.listen: '8080' is not an address"},
      {more("venue = \"kraken\""), ":6: market.venue: there is no venue 'kraken'"},
      {more("rest_url = \"http://127.0.0.1:1\""), ":3: market.stream_url: is missing"},
      {more("ca_file = \"none.pem\""), ":6: market.ca_file: "},
      {more("venue = binance"), ":6: "},
      {"mode = \"real\"", ":1: mode: 'real' is not known; choose from paper, live"},
      {more("[live]\nhost = \"demo\""), ":6: live: has no effect in paper mode"},
      {more("[risk]\nmax_drawdown = 10"), ":7: risk.max_drawdown: max_drawdown cannot be 10"},
      {more("[risk]\nmax_order = -1"), ":7: risk.max_order: max_order cannot be -1"},
      {more("[risk]\nmax_signal_age = \"30\""), ":7: risk.max_signal_age: '30' is not a length"},
      {more("[api]\nhosts = [\"a.org:80\"]"), ":7: api.hosts: 'a.org:80' is not a host"},
      {more("[journal]\nkeep = \"6m\""), ":7: journal.keep: '6m' is less than a day"},
      {"[strategy]\ncolumn_wait = '1m'\n" + std::string(least.substr(11)),
       ":2: strategy.column_wait: must be under a minute"},
      {"market = 5", ":1: market: must be a table"},
      {"", ":1: market.pairs: is missing; add pairs = "},
      {"[market]\ntimeframe = \"7m\"\npairs = [\"A/B\"]",
       ":2: market.timeframe: Binance has no 7m"},
      {"[market]\ntimeframe = \"5m\"\npairs = []", ":3: market.pairs: must be a list"},
      {"[market]\ntimeframe = \"5m\"\npairs = [\"AB\"]", ":3: market.pairs: 'AB' is not a pair"},
      {"[market]\ntimeframe = \"5m\"\npairs = [\"A/B\", \"A/C\"]\n[strategy]\nname = \"ema_cross\"",
       ":3: market.pairs: A/B and A/C"},
  }));
  const Scratch scratch;
  const std::string file = scratch.write("a.toml", content);
  CHECK_THROWS_AS(load_config(file), InputError);
  CHECK_THROWS_WITH(load_config(file), has(file + message));
}

}  // namespace lockstep::test
