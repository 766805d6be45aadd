#include "base/json.hpp"
#include "daemon/alerts/notifier.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"
#include "support/servers/receiver.hpp"

namespace lockstep::test {
namespace {

using std::chrono::milliseconds;

AlertConfig alerts_to(const Receiver& receiver, Channel::Kind kind) {
  return {.channels = {Channel::at(kind, Secret(receiver.url() + "/hook/secret?wait=true"))}};
}

/// A state folder, and what its latest Notifier has reported.
class AlertFolder {
 public:
  Notifier open(const AlertConfig& config, SteadyClock::duration pace = milliseconds(1)) {
    const auto report = [this](const Words& problems) {
      const std::lock_guard lock(mutex_);
      problems_ = problems;
    };
    report({});
    return {config, scratch / "", report, pace};
  }
  std::string problems() {
    const std::lock_guard lock(mutex_);
    return join(problems_);
  }
  void await_problem() {
    wait_until("a problem", [&] { return !problems().empty(); });
  }

  const Scratch scratch;

 private:
  std::mutex mutex_;
  Words problems_;
};

void await_alert(const Receiver& receiver, const std::string& text) {
  wait_until(text, [&] { return std::ranges::count(receiver.texts(), text) > 0; });
}

}  // namespace

TEST_CASE_METHOD(AlertFolder, "each kind of receiver gets its own form, in which text stays text") {
  const auto [kind, body] = GENERATE(table<Channel::Kind, std::string>(
      {{Channel::Kind::slack,
        R"({"text": "Lockstep: &lt;!channel&gt; &amp; @everyone ```", "mrkdwn": false})"},
       {Channel::Kind::discord,
        R"({"content": "```\nLockstep: <!channel> & @everyone '''\n```", "allowed_mentions": {"parse": []}})"},
       {Channel::Kind::telegram,
        R"({"chat_id": "-7", "text": "Lockstep: <!channel> & @everyone ```"})"}}));
  const Receiver receiver;
  AlertConfig config = alerts_to(receiver, kind);
  config.channels.front().chat = "-7";
  config.topics = {Topic::guards};
  {
    Notifier notifier = open(config);
    notifier.send(Topic::trades, "not wanted");
    notifier.send(Topic::guards, "<!channel> & @everyone ```");
  }
  const auto requests = receiver.requests();
  REQUIRE(requests.size() == 1);
  CHECK((requests[0].method == "POST" && requests[0].target == "/hook/secret?wait=true"));
  CHECK(parse_json(requests[0].body) == parse_json(body));
}

TEST_CASE_METHOD(AlertFolder, "an alert is sent again until it is taken or refused for good") {
  const Receiver receiver({{.hang_up = true},
                           {.status = 503},
                           {429, R"({"parameters": {"retry_after": 1}})"},
                           {.status = 204},
                           {.status = 404}});
  Notifier notifier = open(alerts_to(receiver, Channel::Kind::webhook), milliseconds(1));
  const auto started = SteadyClock::now();
  for (const auto& [text, count] : {std::pair("first", 4U), {"second", 5U}, {"third", 6U}}) {
    notifier.send(Topic::guards, text);
    wait_until(text, [&, wanted = count] { return receiver.requests().size() >= wanted; });
  }
  CHECK(SteadyClock::now() - started > std::chrono::seconds(1));
  CHECK(receiver.texts() ==
        std::vector<std::string>{"first", "first", "first", "first", "second", "third"});
}

TEST_CASE_METHOD(AlertFolder,
                 "a flood of trades is paced and bounded, and a guard gets through it") {
  const Receiver receiver(std::deque{HttpResponse{.delay = milliseconds(300)}});
  const auto started = SteadyClock::now();
  {
    Notifier notifier = open(alerts_to(receiver, Channel::Kind::webhook), milliseconds(50));
    for (int trade = 0; trade < 5000; ++trade) {
      notifier.send(trade == 2500 ? Topic::guards : Topic::trades, fmt::format("{:<50}", trade));
    }
  }
  const std::vector<std::string> texts = receiver.texts();
  CHECK(std::ranges::count(texts, fmt::format("{:<50}", 2500)) == 1);
  CHECK(texts.size() < 1000);
  CHECK_THAT(join(texts), has("alerts were dropped") && has("4999"));
  CHECK(SteadyClock::now() - started > milliseconds(50) * (std::ssize(receiver.requests()) - 1));
  for (const HttpRequest& request : receiver.requests()) {
    CHECK(parse_json(request.body)["text"].get<std::string>().size() < 2000);
  }
}

TEST_CASE_METHOD(AlertFolder,
                 "a refusal is shown in the receiver's words, without the credential") {
  const auto [body, words] = GENERATE(table<std::string, std::string>(
      {{R"({"ok": false, "description": "Bad Request: chat not found"})",
        "'Bad Request: chat not found'"},
       {R"({"message": "Unknown Webhook", "code": 10015})", "'Unknown Webhook'"},
       {"no_service\n", "'no_service'"},
       {"Cannot POST /hook/secret", "'Cannot POST [hidden]'"},
       {"no %2Fhook%2Fsecret", "'no %2Fhook%2F[hidden]'"}}));
  const Receiver receiver(std::deque{HttpResponse{400, body}});
  Notifier notifier = open(alerts_to(receiver, Channel::Kind::slack));
  notifier.send(Topic::guards, "first");
  await_problem();
  CHECK_THAT(problems(), has("slack refused an alert (HTTP 400, " + words + ")"));
  notifier.send(Topic::guards, "second");
  wait_until("the problem's end", [&] { return problems().empty(); });
}

TEST_CASE_METHOD(AlertFolder, "a chat that Telegram has moved is followed, also by the next run") {
  const Receiver receiver(
      std::deque{HttpResponse{400, R"({"parameters": {"migrate_to_chat_id": -1001234567890}})"}});
  AlertConfig config = alerts_to(receiver, Channel::Kind::telegram);
  const auto run_with = [&](const std::string& chat, std::size_t requests) {
    config.channels.front().chat = chat;
    Notifier notifier = open(config);
    notifier.send(Topic::guards, "news");
    wait_until("the message", [&] { return receiver.requests().size() == requests; });
    return parse_json(receiver.requests().back().body);
  };
  const Json first = run_with("-7", 2);
  CHECK(first["chat_id"] == "-1001234567890");
  CHECK_THAT(first["text"].get<std::string>(), has("news") && has("-7 to -1001234567890"));
  CHECK(run_with("-7", 3)["chat_id"] == "-1001234567890");
  CHECK_THAT(problems(), has(R"(telegram_chat = "-1001234567890")"));
  CHECK(run_with("-8", 4)["chat_id"] == "-8");
  CHECK(problems().empty());
}

TEST_CASE_METHOD(AlertFolder,
                 "waiting alerts pass to the next run, but not those of a removed channel") {
  Receiver kept;
  Receiver removed;
  const AlertConfig one = alerts_to(kept, Channel::Kind::webhook);
  AlertConfig both = alerts_to(removed, Channel::Kind::webhook);
  both.channels.push_back(one.channels.front());
  for (Receiver* receiver : {&kept, &removed}) receiver->answer_with({.status = 503});
  const bool is_reloaded = GENERATE(false, true);
  {
    Notifier notifier = open(both);
    for (int alert = 0; alert < 300; ++alert) notifier.send(Topic::guards, std::to_string(alert));
    if (is_reloaded) notifier.configure(one);
  }
  if (!is_reloaded) open(one);
  const std::string saved = read_file(scratch / "alerts.json");
  CHECK_THAT(saved, !has("secret"));
  const Json backlogs = parse_json(saved);
  REQUIRE(backlogs.size() == 1);
  CHECK(backlogs[0]["alerts"].size() == 200);

  const auto since = [](const Receiver& receiver, std::size_t earlier) {
    Words texts = receiver.texts();
    texts.erase(texts.begin(), texts.begin() + static_cast<std::ptrdiff_t>(earlier));
    return texts;
  };
  const std::size_t kept_before = kept.texts().size();
  const std::size_t removed_before = removed.texts().size();
  for (Receiver* receiver : {&kept, &removed}) receiver->answer_with({});
  Notifier notifier = open(both);
  notifier.send(Topic::guards, "new");
  await_alert(kept, "new");
  await_alert(removed, "new");
  CHECK_THAT(join(since(kept, kept_before)), has("200, 201") && has("299") && has("were dropped"));
  CHECK(since(removed, removed_before) == Words{"new"});
  wait_until("an empty backlog", [&] { return !std::filesystem::exists(scratch / "alerts.json"); });
}

TEST_CASE_METHOD(AlertFolder, "a run's last alert waits neither for a retry nor behind a backlog") {
  const Receiver receiver({{.status = 503}, {.status = 503}});
  {
    Notifier notifier = open(alerts_to(receiver, Channel::Kind::webhook), std::chrono::hours(1));
    for (int alert = 0; alert < 20; ++alert) notifier.send(Topic::guards, std::string(1000, 'x'));
    await_problem();
    notifier.send(Topic::outages, "stopped, though");
  }
  CHECK(receiver.requests().size() == 3);
  CHECK(receiver.texts().back() == "stopped, though");
  CHECK_THAT(read_file(scratch / "alerts.json"), has("xxx") && !has("stopped"));
}

TEST_CASE("a late alert says in a chat when it arose") {
  const Alert late{Topic::guards, 1000, "old news"};
  CHECK_THAT(Channel{Channel::Kind::slack}.body("Bot", {&late, 1}),
             has("Bot: (1970-01-01T00:00:01Z) old news"));
}

}  // namespace lockstep::test
