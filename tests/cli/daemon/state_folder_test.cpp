// What a run leaves in its state folder for the next, and who may look at it.
#include <csignal>

#include <unistd.h>

#include "daemon/journal/folder_lock.hpp"
#include "support/catch.hpp"
#include "support/paper.hpp"
#include "support/servers/receiver.hpp"

namespace lockstep::test {
namespace {

/// A paper daemon whose venue bans it for an hour at the first request.
struct BannedBot {
  Scratch scratch;
  Receiver venue{std::deque{HttpResponse{418, "{}", {{"retry-after", "3600"}}}}};
  std::string state = scratch / "state";

  Words with_config(const Words& words, const std::string& keys = "") const {
    return words +
           Words{"--config",
                 scratch.write("bot.toml", fmt::format(R"(
      api.listen = "127.0.0.1:0"
      strategy.name = "ema_cross"
      market = {{pairs = ["A/USDT"], timeframe = "1h", rest_url = "{}", stream_url = "ws{}"}}
      {})",
                                                       venue.url(), venue.url().substr(4), keys))};
  }
  std::string secret(const std::string& name, const std::string& text) const {
    std::filesystem::remove(scratch / name);
    std::filesystem::permissions(scratch.write(name, text), std::filesystem::perms::owner_read);
    return "'file:" + name + "'\n";
  }
};

unsigned mode_of(const std::filesystem::path& path) {
  return static_cast<unsigned>(std::filesystem::status(path).permissions());
}

void set_mode(const std::filesystem::path& path, unsigned mode) {
  std::filesystem::permissions(path, static_cast<std::filesystem::perms>(mode));
}

void check_private(const std::string& folder) {
  CHECK(mode_of(folder) == 0700);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    CAPTURE(entry.path());
    CHECK(mode_of(entry) == (entry.is_directory() ? 0700U : 0600U));
  }
}

Words without_umask(const Words& words) {
  return Words{"-c", R"(umask 0; exec "$0" "$@")", LOCKSTEP_PROGRAM} + words;
}

}  // namespace

TEST_CASE_METHOD(BannedBot, "a ban binds the next run and doctor, at that host alone") {
  Process first(with_config({"run"}));
  wait_until("the ban", [&] { return std::filesystem::exists(state + "/bans.json"); });
  first.stop(SIGKILL);

  Process second(with_config({"run"}));
  second.await("trying again in");
  CHECK(second.stop(SIGTERM) == 0);
  const Outcome doctor = run_program(with_config({"doctor"}));
  CHECK(doctor.status == 1);
  CHECK_THAT(doctor.out, has("has asked for a pause in requests; try again in"));
  CHECK(venue.requests().size() == 1);

  const BannedBot elsewhere;
  run_program(elsewhere.with_config({"doctor"}, "state = '" + state + "'"));
  CHECK(elsewhere.venue.requests().size() == 1);
}

TEST_CASE_METHOD(BannedBot, "a ban that is over, or a file that is damaged, holds up no start") {
  const std::string host = venue.url().substr(7);
  const auto ban = [&](Millis from, Millis until) {
    return Json{{host, {{"from", from}, {"until", until}}}}.dump();
  };
  std::filesystem::create_directory(state);
  scratch.write("state/alerts.json", R"([{"receiver": 1)");
  scratch.write("state/bans.json", Words{ban(1000, 2000), ban(0, end_of_time), "[1]", "{"}.at(
                                       GENERATE(0U, 1U, 2U, 3U)));
  // A file that cannot be written does not hold up a start either.
  std::filesystem::create_directories(state + "/bans.json.partial/in the way");
  Process daemon(with_config({"run"}));
  daemon.await("a restart would lose");
  CHECK(venue.requests().size() == 1);
  CHECK(daemon.stop(SIGTERM) == 0);
}

TEST_CASE_METHOD(BannedBot, "alerts outlast a kill, and the status says why they wait") {
  Receiver hook;
  hook.answer_with({503, "down for repairs"});
  const Words run =
      with_config({"run"}, "alerts.webhook = " + secret("hook", hook.url() + "/SECRETPATH"));
  Process first(run);
  const std::string url = first.url();
  wait_until("the reason", [&] {
    return get_json(url, "/api/v1/status")["alerts"].dump().find("down for repairs") !=
           std::string::npos;
  });
  CHECK_THAT(read_file(state + "/alerts.json"), has("started") && !has("SECRETPATH"));
  first.stop(SIGKILL);

  hook.answer_with({});
  const auto first_starts = [&] {
    return std::ranges::count_if(hook.texts(), [](const std::string& text) {
      return text.starts_with("started") && text.find("after a run") == std::string::npos;
    });
  };
  const auto before = first_starts();
  const Process second(run);
  wait_until("the second start",
             [&] { return join(hook.texts()).find("after a run") != std::string::npos; });
  CHECK(first_starts() > before);
}

TEST_CASE_METHOD(BannedBot,
                 "doctor sends a test message only when asked, and says what came of it") {
  const Receiver hook;
  const Receiver slack(std::deque{HttpResponse{404, "no_service"}});
  const Receiver telegram(
      std::deque{HttpResponse{400, R"({"parameters": {"migrate_to_chat_id": -1007}})"}});
  const Words doctor = with_config(
      {"doctor", "--json"}, "[alerts]\nwebhook = " + secret("hook", hook.url()) +
                                "slack = " + secret("slack", slack.url()) +
                                "telegram_token = " + secret("token", "1:token") +
                                "telegram_chat = '-7'\ntelegram_url = '" + telegram.url() + "'");
  run_program(doctor);
  CHECK((hook.requests().empty() && slack.requests().empty() && telegram.requests().empty()));

  const Json report = parse_json(run_program(doctor + Words{"--test-alerts"}).out);
  TextMap found;
  for (const Json& check : report["checks"]) found[check["name"].get<std::string>()] = check.dump();
  CHECK_THAT(found["webhook"], has(R"("ok")"));
  CHECK_THAT(found["slack"], has("failed") && has("no_service"));
  CHECK_THAT(found["telegram"], has("warning") && has("-1007"));
  CHECK_THAT(join(hook.texts()), has("test message"));
  CHECK(parse_json(telegram.requests().back().body)["chat_id"] == "-1007");
  CHECK(run_program({"doctor", "--test-alerts"}).status == 2);
}

TEST_CASE_METHOD(BannedBot, "a new state folder and its backup are private, whatever the umask") {
  const Process daemon(without_umask(with_config({"run"})), "sh");
  wait_until("the ban", [&] { return std::filesystem::exists(state + "/bans.json"); });
  CHECK(std::filesystem::exists(state + "/journal.sqlite-wal"));
  check_private(state);
  CHECK_THAT(daemon.err(), !has("is now private"));
  REQUIRE(run_program(without_umask({"backup", "--state", state, "--out", scratch / "copy"}), "sh")
              .status == 0);
  check_private(scratch / "copy");
}

TEST_CASE("an open state folder is made private, but for what is not Lockstep's") {
  const Scratch scratch;
  const std::string state = scratch / "state";
  const Words own{"journal.sqlite", "journal.sqlite-wal", "journal.format2.sqlite", "lock",
                  "strategies/0123456789abcdef0123456789abcdef.so"};
  std::filesystem::create_directories(state + "/strategies");
  for (const std::string& name : own) set_mode(scratch.write("state/" + name, ""), 0644);
  for (const std::string& folder : {state, state + "/strategies"}) set_mode(folder, 0755);

  SECTION("a folder of its own") {
    const FolderLock lock(state);
    check_private(state);
  }
  SECTION("a folder that holds the user's files too") {
    const Words foreign{"bot.toml", "strategies/mine.so"};
    for (const std::string& name : foreign) set_mode(scratch.write("state/" + name, ""), 0644);
    const FolderLock lock(state);
    for (const std::string& name : own) CHECK(mode_of(scratch / ("state/" + name)) == 0600);
    for (const std::string& name : foreign) CHECK(mode_of(scratch / ("state/" + name)) == 0644);
    CHECK((mode_of(state) == 0755 && mode_of(state + "/strategies") == 0755));
  }
  SECTION("a folder that root has given to another user") {
    const bool is_anothers = chown(state.c_str(), geteuid() + 1, getegid()) == 0;
    const FolderLock lock(state);
    CHECK(mode_of(state) == (is_anothers ? 0755U : 0700U));
  }
}

}  // namespace lockstep::test
