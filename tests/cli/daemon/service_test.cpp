// The daemon as systemd sees it, through a notify socket of the test's own.
#include <csignal>
#include <thread>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/json.hpp"
#include "daemon/journal/reader.hpp"
#include "daemon/journal/schema.hpp"
#include "exchange/transport/http_client.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/paper.hpp"

namespace lockstep::test {
namespace {

class NotifySocket {
 public:
  explicit NotifySocket(const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(std::data(address.sun_path), sizeof address.sun_path - 1);
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast): the socket API
    REQUIRE(bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    // The sender waits when the queue is full.
    reader_ = std::jthread([this] {
      std::array<char, 4096> message{};
      for (ssize_t size = 0; (size = recv(socket_, message.data(), message.size(), 0)) > 0;) {
        const std::lock_guard lock(mutex_);
        heard_.emplace_back(message.data(), size);
      }
    });
  }
  ~NotifySocket() {
    shutdown(socket_, SHUT_RDWR);
    reader_.join();
    close(socket_);
  }
  NotifySocket(const NotifySocket&) = delete;
  NotifySocket& operator=(const NotifySocket&) = delete;

  std::ptrdiff_t count(const std::string& start) {
    const std::lock_guard lock(mutex_);
    return std::ranges::count_if(heard_,
                                 [&](const std::string& each) { return each.starts_with(start); });
  }
  void await(const std::string& start, std::ptrdiff_t times = 1) {
    wait_until(start, [&] { return count(start) >= times; });
  }

 private:
  int socket_ = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  std::mutex mutex_;
  std::vector<std::string> heard_;
  std::jthread reader_;
};

/// Makes a price that falls for 60 hours, climbs for 500, and then swings.
std::vector<Candle> long_climb() {
  std::vector<Candle> candles;
  for (int row = 0; row < 5000; ++row) {
    const double price = row < 560 ? 100 + std::abs(row - 60) : 500 + 10 * std::abs(row % 20 - 10);
    candles.push_back({hour(row), price, price, price, price, 1});
  }
  return candles;
}

/// A service that paper-trades two pairs at 50 candles a second, from a frozen market.
class Bot {
 public:
  Bot()
      : exchange({"exchange", "--listen", "127.0.0.1:0", "--speed", "180000", "--history", "20",
                  "--api-key", "key", "--api-secret", "secret", "--weight-limit", "1000000",
                  "--data", scratch.write_candles("A_USDT-1h.csv", long_climb()),
                  scratch.write_candles("B_USDT-1h.csv", long_climb())}),
        venue_(exchange.url()) {
    control("freeze");
    scratch.write("bot.toml", fmt::format(R"(
      api.listen = "127.0.0.1:0"
      paper.fills = "candle"
      adapt.mode = "off"
      risk.max_order = 9000
      strategy = {{name = "ema_cross", params = {{fast = 2, slow = 4}}}}
      [market]
      pairs = ["A/USDT", "B/USDT"]
      timeframe = "1h"
      rest_url = "{}"
      stream_url = "ws{}"
    )",
                                          venue_, venue_.substr(4)));
  }

  void start() {
    daemon.emplace(Words{"NOTIFY_SOCKET=" + scratch / "notify", "WATCHDOG_USEC=400000",
                         LOCKSTEP_PROGRAM, "run", "--config", scratch / "bot.toml"},
                   "env");
  }
  void start_and_buy() {
    start();
    systemd.await("READY=1");
    control("resume");
    wait_until("positions", [&] { return count("open_positions") == 2; });
    control("freeze");
  }
  void edit(const std::string& part, const std::string& by) const {
    scratch.write("bot.toml", replaced(read_file(scratch / "bot.toml"), part, by));
  }
  void reload() {
    const auto before = systemd.count("READY=1");
    daemon->send(SIGHUP);
    systemd.await("READY=1", before + 1);
  }

  void control(const std::string& call) const {
    REQUIRE(fetch(Url::parse(venue_, "http"), HttpRequest::from_target("POST", "/sim/" + call))
                .status == 200);
  }
  Json status() const { return run_for_json({"status", "--state", scratch / "state"}); }
  std::int64_t count(const std::string& rows) const {
    return JournalReader(scratch / "state")
        .database()
        .integer("SELECT count(*) FROM " + rows)
        .value_or(0);
  }

  Scratch scratch;
  NotifySocket systemd{scratch / "notify"};
  Process exchange;
  std::optional<Process> daemon;

 private:
  std::string venue_;
};

}  // namespace

TEST_CASE("a service is ready only once it trades, feeds the watchdog, and says that it stops") {
  Bot bot;
  bot.exchange.send(SIGSTOP);
  bot.start();
  bot.systemd.await("WATCHDOG=1", 5);
  CHECK(bot.systemd.count("READY=1") == 0);
  CHECK(bot.systemd.count("STATUS=") > 0);
  bot.exchange.send(SIGCONT);
  bot.systemd.await("READY=1");
  CHECK(bot.status().at("state") == "running");
  CHECK(bot.daemon->stop(SIGTERM) == 0);
  bot.systemd.await("STOPPING=1");
  CHECK(bot.systemd.count("READY=1") == 1);
}

TEST_CASE("the watchdog starves while the loop is stuck, though the API answers") {
  Bot bot;
  bot.start_and_buy();
  Database lock(journal_file(bot.scratch / "state"), Database::Access::write);
  lock.script("BEGIN IMMEDIATE");
  bot.control("resume");
  wait_until("silence", [&] {
    const auto fed = bot.systemd.count("WATCHDOG=1");
    std::this_thread::sleep_for(std::chrono::milliseconds(600));
    return bot.systemd.count("WATCHDOG=1") == fed;
  });
  CHECK(bot.status().at("state") == "running");
  lock.script("ROLLBACK");
  bot.systemd.await("WATCHDOG=1", bot.systemd.count("WATCHDOG=1") + 2);
}

TEST_CASE("a reload takes limits and parameters on the same connection") {
  Bot bot;
  bot.start_and_buy();
  bot.control("resume");
  bot.edit("max_order = 9000", "max_order = 1000");
  bot.edit("slow = 4", "slow = 5");
  bot.reload();
  CHECK(bot.systemd.count("RELOADING=1\nMONOTONIC_USEC=") == 1);
  CHECK(bot.status().at("params").at("slow") == 5);
  wait_until("trades", [&] { return bot.count("trades") >= 4; });
  CHECK(bot.count("trades WHERE entry_price * quantity BETWEEN 990 AND 1000") >= 2);
  CHECK(bot.count("trades WHERE entry_price * quantity > 1000") == 2);
  CHECK(bot.count("notices WHERE kind = 'started'") == 1);
  CHECK(bot.count(
            "notices WHERE kind = 'reloaded' AND text = 'risk.max_order, strategy.params.slow'") ==
        1);
}

TEST_CASE("a wrong reload leaves the daemon trading as it was") {
  Bot bot;
  bot.start_and_buy();
  const std::string right = read_file(bot.scratch / "bot.toml");
  for (const auto& [part, by, cause] : std::vector<std::array<std::string, 3>>{
           {"max_order", "max_ordre", "max_ordre"},
           {"[market]", "[market", "bot.toml:"},
           {"\"1h\"", "\"4h\"", "timeframe 1h, not 4h"},
           {"B/USDT", "C/USDT", "C/USDT"},
           {"ws://127.0.0.1:", "wss://127.0.0.1:", "TLS"},
           {"adapt.mode", "state = \"other\"\nadapt.mode", "needs a restart"},
           {"127.0.0.1:0", bot.exchange.url().substr(7), "in use"}}) {
    bot.edit(part, by);
    bot.reload();
    CHECK_THAT(bot.status().at("reload_error").dump(), has(cause));
    bot.scratch.write("bot.toml", right);
  }
  bot.reload();
  CHECK(bot.status().at("reload_error").is_null());
  CHECK(bot.count("epochs") == 1);
  bot.control("resume");
  wait_until("both exits", [&] { return bot.count("trades") >= 2; });
}

TEST_CASE("a pair that is taken off the list is managed until it has closed, and makes no entry") {
  Bot bot;
  bot.start_and_buy();
  bot.edit(R"("A/USDT", )", "");
  bot.reload();
  CHECK(bot.status().at("leaving_pairs") == Json{"A/USDT"});
  bot.control("resume");
  wait_until("trades", [&] { return bot.count("trades WHERE pair = 'B/USDT'") >= 4; });
  CHECK(bot.count("trades WHERE pair = 'A/USDT' AND exit_reason = 'signal'") == 1);
  CHECK(bot.count("orders WHERE pair = 'A/USDT' AND role = 'entry'") == 1);
  bot.reload();
  CHECK(bot.status().at("pairs") == Json{"B/USDT"});
}

TEST_CASE(
    "another strategy takes over the open positions, and one that does not compile is refused") {
  Bot bot;
  bot.start_and_buy();
  bot.edit(R"("ema_cross", params = {fast = 2, slow = 4})", R"("mine.hpp")");
  bot.scratch.write("mine.hpp", "not C++");
  bot.reload();
  CHECK(bot.status().at("strategy") == "ema_cross");
  std::filesystem::remove(bot.scratch / "mine.hpp");
  run_for_json({"strategy", "new", bot.scratch / "mine.hpp"});
  bot.reload();
  CHECK(bot.status().at("strategy") == "mine");
  CHECK(bot.count("open_positions") == 2);
  bot.control("resume");
  wait_until("both exits", [&] { return bot.count("trades") >= 2; });
}

TEST_CASE("lines for systemd's journal carry their priorities") {
  const Scratch scratch;
  const auto logged = [&](const std::string& words) {
    return run_program(
               {"-c", "JOURNAL_STREAM=$(stat -L -c %d:%i /proc/$$/fd/2) exec \"$0\" " + words,
                LOCKSTEP_PROGRAM},
               "sh")
        .err;
  };
  const std::string lines = logged("");
  for (const std::string_view line : split(trim(lines), '\n')) CHECK(line.starts_with("<3>"));
  CHECK_THAT(
      '\n' +
          logged(
              "demo --speed max --exit-when-done --listen 127.0.0.1:0 --fault garbage=50 --data " +
              scratch.write_candles("A_USDT-1h.csv", rough_series(1, "", 200).candles)),
      has("\n<6>venue: connected") && has("\n<4>"));
  CHECK(run_program({"JOURNAL_STREAM=1:1", LOCKSTEP_PROGRAM}, "env").err.starts_with("lockstep: "));
}

}  // namespace lockstep::test
