#include "base/json.hpp"
#include "daemon/alerts/notifier.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"
#include "support/receiver.hpp"

namespace lockstep::test {
namespace {

using std::chrono::milliseconds;

AlertConfig alerts_to(const Receiver& receiver, Channel::Kind kind) {
  return {.channels = {Channel::at(kind, Secret(receiver.url() + "/hook/secret?wait=true"))}};
}

}  // namespace

TEST_CASE("each kind of receiver gets its own form, in which text stays text") {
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
    Notifier notifier(config);
    notifier.send(Topic::trades, "not wanted");
    notifier.send(Topic::guards, "<!channel> & @everyone ```");
  }
  const auto requests = receiver.requests();
  REQUIRE(requests.size() == 1);
  CHECK((requests[0].method == "POST" && requests[0].target == "/hook/secret?wait=true"));
  CHECK(Json::parse(requests[0].body) == Json::parse(body));
}

TEST_CASE("an alert is sent again until it is taken or refused for good") {
  const Receiver receiver({{.hang_up = true},
                           {.status = 503},
                           {429, R"({"parameters": {"retry_after": 1}})"},
                           {.status = 204},
                           {.status = 404}});
  Notifier notifier(alerts_to(receiver, Channel::Kind::webhook), milliseconds(1));
  const auto started = SteadyClock::now();
  for (const auto& [text, count] : {std::pair("first", 4U), {"second", 5U}, {"third", 6U}}) {
    notifier.send(Topic::guards, text);
    wait_until(text, [&, wanted = count] { return receiver.requests().size() >= wanted; });
  }
  CHECK(SteadyClock::now() - started > std::chrono::seconds(1));
  CHECK(receiver.texts() ==
        std::vector<std::string>{"first", "first", "first", "first", "second", "third"});
}

TEST_CASE("a flood of trades is paced and bounded, and a guard gets through it") {
  const Receiver receiver(std::deque{HttpResponse{.delay = milliseconds(300)}});
  const auto started = SteadyClock::now();
  {
    Notifier notifier(alerts_to(receiver, Channel::Kind::webhook), milliseconds(50));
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
    CHECK(Json::parse(request.body)["text"].get<std::string>().size() < 2000);
  }
}

}  // namespace lockstep::test
