#include "base/system/child_process.hpp"
#include "daemon/config/config.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

namespace lockstep::test {
namespace {

/// A live configuration with its key files, to be changed a piece at a time. It is never run.
class LiveFiles {
 public:
  using Edits = std::vector<std::pair<std::string, std::string>>;

  LiveFiles() {
    write_private("key", key + '\n');
    write_private("secret", secret + '\n');
  }

  std::string write_private(const std::string& name, const std::string& content) const {
    std::string file = scratch.write(name, content);
    std::filesystem::permissions(
        file, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    return file;
  }

  std::string config(const Edits& edits = {}) const {
    std::string text = R"(mode = "live"
state = "s"
[market]
pairs = ["BTC/USDT"]
timeframe = "5m"
[strategy]
name = "ema_cross"
[account]
cash = 100
[live]
host = "testnet"
api_key = "file:key"
api_secret = "file:secret"
)";
    for (const auto& [old_text, new_text] : edits) {
      text.replace(text.find(old_text), old_text.size(), new_text);
    }
    return scratch.write("live.toml", text);
  }

  static Edits rehearsal(const std::string& rest, const std::string& account) {
    return {{"[market]",
             fmt::format("[market]\nrest_url = '{}'\nstream_url = 'ws://127.0.0.1:2'", rest)},
            {R"(host = "testnet")", account}};
  }

  /// The message that the file is refused with, which must quote no piece of a key.
  std::string refusal(const Edits& edits = {}) const {
    const Outcome outcome = run_program({"check", "--config", config(edits)});
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, !has(key.substr(0, 6)) && !has(secret.substr(0, 6)));
    return outcome.err;
  }

  const std::string key = "KqKqKq0123456789abcdefghijklmnopqrstuvwxyz";
  const std::string secret = "SzSzSz0123456789abcdefghijklmnopqrstuvwxyz";
  const Scratch scratch;
};

}  // namespace

TEST_CASE_METHOD(LiveFiles, "live mode takes its hosts by name, or all three by URL") {
  const Config named = load_config(config({{"[live]", "[live]\nrecv_window = '10s'"}}));
  CHECK((named.mode == Mode::live && named.venue.host == "testnet"));
  CHECK(named.venue.rest.address.host == "testnet.binance.vision");
  CHECK((named.account.api_key.reveal() == key && named.account.api_secret.reveal() == secret));
  CHECK((named.account.recv_window == 10'000 && named.account.give_up_after == 25'000));

  const Config custom = load_config(config(rehearsal(
      "http://127.0.0.1:1",
      "account_url = 'ws://127.0.0.1:3'\ngive_up_after = '6s'\nreconcile_every = '10m'")));
  CHECK((custom.venue.host == "custom" && custom.venue.account_stream.address.port == 3));
  CHECK((custom.account.give_up_after == 6000 && custom.account.reconcile_every == 600'000));

  const Edits long_only{{"ema_cross", "gold_breakout"}, {"cash", "long_only = true\ncash"}};
  CHECK(load_config(config(long_only)).strategy.module->goes_short);
}

TEST_CASE_METHOD(LiveFiles, "live mode leaves nothing that matters to a default") {
  const auto in_live = [](const std::string& line) { return Edits{{"[live]", "[live]\n" + line}}; };
  const std::string local = "http://127.0.0.1:1";
  const std::vector<std::pair<Edits, std::string>> cases{
      {{{"state", "#"}}, R"(state: is missing; add state = "live-state" above the first table)"},
      {{{"cash", "#"}}, "account.cash: is missing"},
      {{{"host", "#"}}, "live.host: is missing"},
      {{{"api_key", "#"}}, "live.api_key: is missing"},
      {{{"api_secret", "#"}}, "live.api_secret: is missing"},
      {{{"mode", "#"}}, "live: has no effect in paper mode"},
      {{{"testnet", "real"}}, "live.host: there is no host 'real'"},
      {{{"[live]", "[paper]\n[live]"}}, "paper: has no effect on real orders"},
      {{{"cash", "long_holding_cost = 0.1\ncash"}}, "long_holding_cost: is not charged"},
      {{{"cash", "short_holding_cost = 0.1\ncash"}}, "short_holding_cost: is not charged"},
      {{{"ema_cross", "gold_breakout"}}, "account.long_only: gold_breakout can go short"},
      {in_live("recv_window = '61s'"), "live.recv_window: 61s is too long"},
      {in_live("reconcile_every = '11m'"), "live.reconcile_every: 11m is too long"},
      {in_live("give_up_after = '14s'"), "give at least 15s"},
      {rehearsal(local, "account_url = 'ws://127.0.0.1:3'\ngive_up_after = '5s'"), "at least 6s"},
      {rehearsal(local, "host = 'demo'"), "live.host: cannot stand beside URLs"},
      {rehearsal(local, ""), "live.account_url: is missing"},
      {{{"host = \"testnet\"", "account_url = 'ws://127.0.0.1:3'"}}, "market.rest_url: is missing"},
      {rehearsal("http://a.invalid", "account_url = 'wss://a.invalid'"), "write https://"},
      {rehearsal("https://a.invalid", "account_url = 'ws://a.invalid'"), "write wss://"}};
  for (const auto& [edits, message] : cases) CHECK_THAT(refusal(edits), has(message));
}

TEST_CASE_METHOD(LiveFiles, "a key pasted into the configuration is refused and never quoted") {
  const std::string source = R"("file:secret")";
  const std::vector<std::pair<std::string, std::string>> cases{
      {'"' + secret + '"', "live.api_secret: must say where the value is"},
      {"'env:" + secret + "'", "is not set"},
      {"'file:" + secret + "'", "cannot be opened"},
      {"'credential:" + secret + "'", "live.api_secret: "},
      {secret, "correct the TOML"},
      {fmt::format("{}\n{} = 1", source, secret), "unknown key"},
      {fmt::format("{0}\n{1} = 1\n{1} = 1", source, secret), "cannot redefine"},
      {fmt::format("{}\n[api]\ntoken = '{}'", source, secret), "api.token: must say where"}};
  for (const auto& [pasted, message] : cases) {
    CHECK_THAT(refusal({{source, pasted}}), has(message));
  }
  CHECK_THAT(refusal({{source, "98765432109876543210987"}}), !has("98765"));
  CHECK_THAT(refusal({{source, "tZ" + secret}}), !has("tZ"));
  CHECK_THAT(refusal({{source, "\xC2\xA0" + source}}), has(R"(saw '\u00A0')"));
}

TEST_CASE_METHOD(LiveFiles, "a key's file holds the value alone, as any editor saves it") {
  write_private("key", "\xEF\xBB\xBF" + key + " \r\n\r\n");
  CHECK(load_config(config()).account.api_key.reveal() == key);

  for (const std::string& content : {key + "\r\nHost: a", "KEY=" + key, '"' + key + '"'}) {
    write_private("key", content);
    CHECK_THAT(refusal(), has("live.api_key: its source must hold the value alone"));
  }
  write_private("key", key);
  const std::vector<std::pair<std::string, std::string>> secrets{
      {"\n", "is empty"},
      {key, "is the same as api_key"},
      {"SECRET=" + secret, "the value alone"},
      {"-----BEGIN PRIVATE KEY-----\n" + secret, "is not an Ed25519 private key"}};
  for (const auto& [content, message] : secrets) {
    write_private("secret", content);
    CHECK_THAT(refusal(), has("live.api_secret: ") && has(message));
  }
  write_private("secret", secret);
  write_private("token", "short");
  CHECK_THAT(refusal({{"[live]", "[api]\ntoken = 'file:token'\n[live]"}}), has("a token has 16"));
}

TEST_CASE_METHOD(LiveFiles, "a key's variable is gone once it has been read") {
  setenv("LOCKSTEP_TEST_KEY", key.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): no other thread
  const std::string file = config({{"file:key", "env:LOCKSTEP_TEST_KEY"}});
  CHECK(load_config(file).account.api_key.reveal() == key);
  CHECK_THAT(run_child({find_program("env").value()}, ".").output, !has("LOCKSTEP_TEST_KEY"));
}

TEST_CASE_METHOD(LiveFiles, "check tells hosts, limits and the kind of key, and never the key") {
  const Outcome example =
      run_program({"BINANCE_API_KEY=" + key, "BINANCE_API_SECRET=" + secret, LOCKSTEP_PROGRAM,
                   "check", "--config", std::string(LOCKSTEP_SOURCE) + "/examples/live.toml"},
                  "env");
  CHECK_THAT(example.out, has("live on the demo hosts") && has("demo-ws-api.binance.com:443") &&
                              has("HMAC") && has("max_order 60") && has("max_daily_loss 3%"));
  CHECK_THAT(example.out + example.err, !has(key) && !has(secret));

  const Outcome made = run_program({"genpkey", "-algorithm", "ed25519"}, "openssl");
  scratch.write("pem", made.out);
  const Words check{"CREDENTIALS_DIRECTORY=" + scratch / "", LOCKSTEP_PROGRAM, "check", "--config",
                    config({{"file:secret", "credential:pem"}, {"testnet", "live"}})};
  const Outcome real = run_program(check, "env");
  CHECK_THAT(real.out, has("REAL MONEY") && has("Ed25519") && has("no limits"));
  CHECK(real.err.empty());

  std::filesystem::permissions(scratch / "key", std::filesystem::perms::all);
  CHECK_THAT(run_program(check, "env").err, has("other users can read " + scratch / "key"));
}

}  // namespace lockstep::test
