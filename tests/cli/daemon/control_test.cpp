#include <csignal>
#include <mutex>
#include <utility>

#include "base/json.hpp"
#include "daemon/api/access_files.hpp"
#include "daemon/api/api.hpp"
#include "daemon/journal/journal.hpp"
#include "exchange/transport/http_client.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"
#include "support/servers/receiver.hpp"

namespace lockstep::test {
namespace {

/// An API with no daemon behind it. It records instructions, refuses those for NO/USDT, and cannot
/// take those for BUSY/USDT.
class RecordingApi {
 public:
  /// Resolves to 127.0.0.1 without counting as loopback, so no test listens on a real network.
  static constexpr const char* as_if_public = "listen = '127.1:0'\n";

  RecordingApi() { start(); }

  void start(const std::string& api_table = "listen = '127.0.0.1:0'\n") {
    stop();
    const Config config = load_config(scratch.write(
        "bot.toml",
        "strategy.name = 'ema_cross'\nmarket = {pairs = ['BTC/USDT'], timeframe = '5m'}\n[api]\n" +
            api_table));
    const Journal journal(config.state);
    board_.emplace(config);
    api_.emplace(config, *board_, [this](const Instruction& told) { return record(told); });
  }
  void stop() { api_.reset(); }

  std::string url() const { return "http://" + api_.value().address().text(); }
  std::string token() const { return std::string(trim(read_file(token_path))); }
  TextMap bearer() const { return {{"authorization", "Bearer " + token()}}; }

  HttpResponse send(const std::string& method, const std::string& target, const TextMap& headers,
                    const std::string& body = "") const {
    return fetch(Url::parse(url(), "http"),
                 HttpRequest{.method = method, .headers = headers, .target = target, .body = body});
  }
  HttpResponse post(const std::string& name, const std::string& body = "") const {
    return send("POST", "/api/v1/" + name, bearer(), body);
  }

  /// Runs the program, with LOCKSTEP_TOKEN set to `variable`.
  static Outcome command(const Words& words, const std::string& variable = "") {
    return run_program(Words{"LOCKSTEP_TOKEN=" + variable, LOCKSTEP_PROGRAM} + words, "env");
  }

  /// Gives the instructions taken since the last call, each as "kind pair proceeds quantity".
  Words taken() {
    const std::lock_guard lock(mutex_);
    return std::exchange(taken_, {});
  }

  const Scratch scratch;
  const std::string config_path = scratch / "bot.toml";
  const std::string token_path = scratch / "state/api.token";

 private:
  std::string record(const Instruction& told) {
    if (told.pair == "NO/USDT") throw InputError("there is no position");
    if (told.pair == "BUSY/USDT") throw std::runtime_error("still starting");
    Words parts{std::string(name_of(told.kind))};
    if (!told.pair.empty()) parts.push_back(told.pair);
    if (told.kind == Instruction::Kind::accept_sale) parts.push_back(told.proceeds.text());
    if (told.quantity) parts.push_back(told.quantity->text());
    if (told.force) parts.emplace_back("by force");
    const std::lock_guard lock(mutex_);
    return "took " + taken_.emplace_back(join(parts, " "));
  }

  std::mutex mutex_;
  Words taken_;
  std::optional<StatusBoard> board_;
  std::optional<Api> api_;
};

}  // namespace

TEST_CASE_METHOD(RecordingApi, "each control route hands its instruction on, with exact amounts") {
  CHECK(parse_json(post("pause").body) == Json{{"message", "took pause"}});
  post("resume", "{}");
  post("flatten");
  for (const char* name : {"close", "block", "unblock"}) post(name, R"({"pair": "btc/usdt"})");
  post("accept-sale", R"({"pair": "A/B", "proceeds": 0})");
  post("accept-sale", R"({"pair": "A/B", "proceeds": "123456789012.12345678", "quantity": 1e-7})");
  CHECK(taken() == Words{"pause", "resume", "flatten", "close BTC/USDT", "block BTC/USDT",
                         "unblock BTC/USDT", "accept-sale A/B 0",
                         "accept-sale A/B 123456789012.12345678 0.0000001"});

  const HttpResponse refused = post("close", R"({"pair": "NO/USDT"})");
  CHECK((refused.status == 409 && parse_json(refused.body)["error"] == "there is no position"));
  CHECK(post("close", R"({"pair": "BUSY/USDT"})").status == 503);
}

TEST_CASE_METHOD(RecordingApi, "a wrong instruction is refused with its cause, and not handed on") {
  const auto sale = [](const std::string& rest) { return R"({"pair": "A/B")" + rest + "}"; };
  const std::vector<std::array<std::string, 3>> cases{
      {"flatten", sale(""), "it acts on all pairs"},
      {"flatten?pair=A/B", "", "takes no query"},
      {"pause", "pair=A/B", "must be a JSON object"},
      {"pause", "[]", "must be a JSON object"},
      {"close", "", "name the pair"},
      {"close", R"({"pair": 1})", "name the pair"},
      {"close", R"({"pair": "AB"})", "is not a pair"},
      {"close", R"({"pairs": "A/B"})", "did you mean 'pair'"},
      {"close", sale(R"(, "pair": "C/B")"), "given twice"},
      {"close", sale(R"(, "quantity": 1)"), "has no field 'quantity'"},
      {"close", R"({"pair": )" + std::string(60'000, '['), "not a list"},
      {"accept-sale", sale(""), "proceeds is missing"},
      {"accept-sale", sale(R"(, "proceeds": "-1")"), "proceeds: cannot be negative"},
      {"accept-sale", sale(R"(, "proceeds": "1,5")"), "is not an amount"},
      {"accept-sale", sale(R"(, "proceeds": null)"), "is not an amount"},
      {"accept-sale", sale(R"(, "proceeds": 1e300)"), "is not an amount"},
      {"accept-sale", sale(R"(, "proceeds": 123456789012.12345678)"), "put it in quotes"},
      {"accept-sale", sale(R"(, "proceeds": 1, "quantity": 0)"), "must be more than 0"}};
  for (const auto& [name, body, message] : cases) {
    const HttpResponse reply = post(name, body);
    CHECK(reply.status == 400);
    CHECK_THAT(reply.body, has(message));
  }
  CHECK(send("GET", "/api/v1/flatten", bearer()).status == 405);
  CHECK(taken().empty());
}

TEST_CASE_METHOD(RecordingApi, "control needs the token, which is private and outlasts a restart") {
  namespace fs = std::filesystem;
  const std::string first = token();
  CHECK(fs::status(token_path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(first != RecordingApi().token());
  start();
  CHECK(token() == first);

  for (const std::string& header : Words{"", "Bearer", "Bearer " + first.substr(1), first,
                                         "Bearer " + first + "0", "Basic " + first}) {
    const HttpResponse reply = send("POST", "/api/v1/flatten", {{"authorization", header}});
    CHECK(reply.status == 401);
    CHECK_THAT(reply.headers.at("www-authenticate"), has("Bearer"));
  }
  for (const Control& control : control_routes)
    CHECK(send("POST", control.path(), {}).status == 401);
  CHECK(taken().empty());
  CHECK(send("GET", "/api/v1/status", {}).status == 200);

  scratch.write("state/api.token", "");
  CHECK_THROWS_WITH(start(), has("api.token: is empty"));
}

TEST_CASE_METHOD(RecordingApi, "off loopback, reading needs the token too") {
  scratch.write("own", "0123456789abcdef\n");
  start(std::string(as_if_public) + "token = 'file:own'");
  const TextMap own{{"authorization", "bearer 0123456789abcdef"}};
  const TextMap browser{{"authorization", "Basic bWU6MDEyMzQ1Njc4OWFiY2RlZg=="}};
  const Json paths = parse_json(send("GET", "/api/v1/openapi.json", own).body).at("paths");
  for (const auto& path : paths.items()) {
    if (!path.value().contains("get") || path.key() == "/healthz") continue;
    CAPTURE(path.key());
    CHECK(path.value()["get"].contains("security"));
    CHECK(send("GET", path.key(), {}).status == 401);
    CHECK(send("GET", path.key(), bearer()).status == 401);
    CHECK(send("GET", path.key(), own).status == 200);
    CHECK(send("GET", path.key(), browser).status == 200);
  }
  CHECK(send("GET", "/", {{"authorization", "Basic bWU6MDEy"}}).status == 401);
  CHECK(send("POST", "/api/v1/pause", browser).status == 401);

  const HttpResponse health = send("GET", "/healthz", {});
  CHECK((health.status == 503 && health.body == "{}\n"));
  CHECK_THAT(send("GET", "/healthz", own).body, has("starting"));

  CHECK(command({"status", "--url", url()}).status == 2);
  CHECK(command({"status", "--config", config_path}).status == 0);
}

TEST_CASE_METHOD(RecordingApi, "foreign Host and Origin headers are refused, token or not") {
  start("listen = '127.0.0.1:0'\nhosts = ['bot.example.org']");
  const std::vector<std::pair<TextMap, unsigned>> cases{
      {{{"host", "evil.example"}}, 403},
      {{{"host", "localhost.evil.example"}}, 403},
      {{{"host", "127.0.0.1@evil.example"}}, 403},
      {{{"host", "192.0.2.1"}}, 403},
      {{{"host", "evil.example"}, {"origin", "http://evil.example"}}, 403},
      {{{"origin", "https://evil.example"}}, 403},
      {{{"origin", "http://127.0.0.1:1"}}, 403},
      {{{"origin", "null"}}, 403},
      {{{"origin", url()}}, 200},
      {{{"host", "LOCALHOST:9"}, {"origin", "http://localhost:9"}}, 200},
      {{{"host", "[::1]:9"}}, 200},
      {{{"host", "bot.example.org"}}, 200},
      {{{"origin", "https://bot.example.org"}}, 200}};
  for (auto [headers, status] : cases) {
    CAPTURE(Json(headers).dump());
    headers.merge(bearer());
    CHECK(send("GET", "/api/v1/status", headers).status == status);
    CHECK(send("GET", "/healthz", headers).status == (status == 200 ? 503 : 403));
    CHECK(send("POST", "/api/v1/pause", headers).status == status);
    CHECK(taken().size() == (status == 200 ? 1 : 0));
  }

  const Access everywhere({"0.0.0.0", 1}, {}, Secret::random());
  CHECK(everywhere.knows_host({.headers = {{"host", "192.0.2.1:1"}}}));
  CHECK_FALSE(everywhere.knows_host({.headers = {{"host", "evil.example:1"}}}));
}

TEST_CASE_METHOD(RecordingApi, "commands find the daemon and its token in each way") {
  // Neither keys nor the strategy are within reach of whoever only sends a command.
  scratch.write("bot.toml",
                "mode = 'live'\nstrategy.name = 'gone.hpp'\nlive.api_key = 'file:gone'");
  CHECK(command({"pause", "--config", config_path}).out == "took pause\n");
  CHECK(parse_json(command({"resume", "--state", scratch / "state", "--json"}).out) ==
        Json{{"message", "took resume"}});
  command({"flatten", "--url", url(), "--token-file", token_path}, "the-flag-comes-first");
  for (const char* name : {"close", "block", "unblock"}) {
    command({name, "btc/usdt", "--url", url()}, token());
  }
  command({"accept-sale", "A/B", "--proceeds", "10.50", "--quantity", "0.1", "--force", "--config",
           config_path});
  CHECK(taken() == Words{"pause", "resume", "flatten", "close BTC/USDT", "block BTC/USDT",
                         "unblock BTC/USDT", "accept-sale A/B 10.5 0.1 by force"});

  scratch.write("bot.toml", "api.token = 'file:gone'");
  CHECK(run_for_json({"status", "--config", config_path})["state"] == "starting");
}

TEST_CASE_METHOD(RecordingApi, "a command's exit status tells a refusal from an absent daemon") {
  const auto expect = [](const Outcome& outcome, int status, const std::string& message) {
    CHECK((outcome.status == status && outcome.out.empty()));
    CHECK_THAT(outcome.err, has(message));
  };
  const std::string address = url();
  const Words found{"--config", config_path};
  expect(command(Words{"close", "NO/USDT"} + found), 2, "there is no position");
  expect(command(Words{"close", "BUSY/USDT"} + found), 1, "still starting");
  expect(command(Words{"close"} + found), 2, "PAIR is required");
  expect(command(Words{"flatten", "BTC/USDT"} + found), 2, "not expected");
  expect(command(Words{"accept-sale", "A/B", "--proceeds", "1,5"} + found), 2, "not an amount");
  expect(command({"pause", "--url", address}), 2, "token is needed");
  expect(command({"pause", "--url", address}, "another-daemon-s-token"), 2,
         "has another token than that of LOCKSTEP_TOKEN");
  CHECK(taken().empty());

  stop();
  expect(command({"pause", "--url", address}, token()), 1, "is the daemon running");
  expect(command({"pause", "--state", scratch / "state"}), 1, "is the daemon running");
  scratch.write("bot.toml", "api.listen = '127.0.0.1:1'");
  expect(command(Words{"status"} + found), 1, "found no address");
}

TEST_CASE_METHOD(RecordingApi, "a command is not obeyed by the daemon of another state folder") {
  // The copy has this daemon's address and token, as has a killed one whose port was taken over.
  std::filesystem::copy(scratch / "state", scratch / "copy");
  const std::string config = scratch.write("copy.toml", "state = 'copy'");
  for (const Words& words :
       {Words{"flatten", "--config", config}, Words{"status", "--config", config},
        Words{"pause", "--state", scratch / "copy"}}) {
    const Outcome outcome = command(words);
    CHECK((outcome.status == 1 && outcome.out.empty()));
    CHECK_THAT(outcome.err, has("is not the daemon of " + scratch / "copy"));
  }
  CHECK(taken().empty());

  std::filesystem::create_directory_symlink(scratch / "state", scratch / "link");
  CHECK(command({"pause", "--state", scratch / "link"}).out == "took pause\n");
  CHECK(command({"resume", "--config", config, "--url", url()}).out == "took resume\n");
  const std::string by_path = "/folder/" + folder_ids(scratch / "state/").back();
  CHECK(send("GET", by_path + "/api/v1/status", {}).status == 200);
  CHECK(send("POST", by_path + "/api/v1/pause", {}).status == 401);
}

TEST_CASE("a daemon too old to confirm its folder is instructed only while that is locked") {
  const Scratch scratch;
  const HttpResponse unknown{404, R"({"error": "there is no such route"})"};
  const Receiver old({unknown, {200, R"({"message": "paused"})"}, unknown});
  const auto pause = [&] {
    return RecordingApi::command({"pause", "--state", scratch / "state"}, "0123456789abcdef");
  };
  {
    const FolderLock lock(scratch / "state");
    post_address(scratch / "state", Url::parse(old.url(), "http").address);
    CHECK(pause().out == "paused\n");
  }
  CHECK_THAT(pause().err, has("is not the daemon of"));
  CHECK(std::ranges::count(old.requests(), "/api/v1/pause", &HttpRequest::path) == 1);

  const FolderLock next(scratch / "state");
  CHECK_THAT(pause().err, has("found no address"));
}

TEST_CASE("the daemon logs where its token is, and never the token") {
  const Scratch scratch;
  Process demo({"demo", "--listen", "127.0.0.1:0", "--state", scratch / "state"});
  demo.url();
  const std::string token(trim(read_file(scratch / "state/api.token")));
  const Outcome paused = RecordingApi::command({"pause", "--state", scratch / "state"});
  CHECK(demo.stop(SIGTERM) == 0);
  CHECK_THAT(demo.err(), has(scratch / "state/api.token"));
  CHECK_THAT(demo.out() + demo.err() + paused.out + paused.err, !has(token));
}

}  // namespace lockstep::test
