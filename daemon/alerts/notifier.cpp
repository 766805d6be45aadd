#include "daemon/alerts/notifier.hpp"

#include <algorithm>
#include <deque>

#include <spdlog/spdlog.h>

#include "base/json.hpp"
#include "exchange/transport/backoff.hpp"
#include "exchange/transport/http_client.hpp"

namespace lockstep {
namespace {

using std::chrono::seconds;

/// Telegram and Discord say it in the body.
seconds wait_in(const HttpResponse& reply) {
  const Json body = Json::parse(reply.body, nullptr, false);
  for (const char* path : {"/parameters/retry_after", "/retry_after"}) {
    const Json::json_pointer place(path);
    if (body.is_object() && body.contains(place) && body.at(place).is_number()) {
      return seconds(
          static_cast<int>(std::ceil(std::clamp(body.at(place).get<double>(), 0.0, 3600.0))));
    }
  }
  return std::min(wait_asked(reply), seconds(3600));
}

}  // namespace

class Notifier::Outbox {
 public:
  Outbox(Notifier& owner, const Channel& channel, SteadyClock::duration pace)
      : owner_(&owner),
        channel_(channel),
        pace_(pace),
        client_(channel.host, channel.host.tls ? client_tls(owner.config_.ca_file) : nullptr) {}

  void add(const Alert& alert) {
    constexpr std::size_t most_waiting = 200;
    waiting_.push_back(alert);
    if (waiting_.size() > most_waiting) {
      // A flood of trades must not push out a guard.
      const auto trade = std::ranges::find(waiting_, Topic::trades, &Alert::topic);
      waiting_.erase(trade == waiting_.end() ? waiting_.begin() : trade);
      ++dropped_;
      --owner_->undelivered_;
    }
    if (!std::exchange(is_sending_, true)) spawn(owner_->loop_.executor(), send_all());
  }

 private:
  Task<> send_all() {
    while (!waiting_.empty()) {
      co_await sleep_until(next_);
      std::vector<Alert> batch = take_batch();
      const std::size_t count = batch.size();
      if (dropped_ > 0) {
        batch.push_back({Topic::outages, wall_time(),
                         fmt::format("{} alerts were dropped, as too many were waiting",
                                     std::exchange(dropped_, 0))});
      }
      co_await deliver(channel_.body(owner_->config_.name, batch));
      owner_->undelivered_ -= count;
      next_ = SteadyClock::now() + pace_;
    }
    is_sending_ = false;
  }

  /// Trades come last, so that no alarm waits behind them.
  std::vector<Alert> take_batch() {
    std::vector<Alert> batch;
    for (std::size_t length = 0; !waiting_.empty();) {
      auto next = std::ranges::find_if(
          waiting_, [](const Alert& alert) { return alert.topic != Topic::trades; });
      if (next == waiting_.end()) next = waiting_.begin();
      length += next->text.size() + 1;
      if (length > Channel::longest_text && !batch.empty()) break;
      batch.push_back(std::move(*next));
      waiting_.erase(next);
    }
    return batch;
  }

  Task<> deliver(std::string body) {
    HttpRequest request{
        .method = "POST", .target = channel_.target.reveal(), .body = std::move(body)};
    request.headers["content-type"] = "application/json";
    Backoff backoff;
    for (bool is_first = true;; is_first = false) {
      std::string cause;
      SteadyClock::duration wait = std::max<SteadyClock::duration>(pace_, backoff.next());
      try {
        const HttpResponse reply = co_await client_.send(request);
        if (reply.status / 100 == 2) co_return;
        cause = fmt::format("HTTP {}", reply.status);
        if (reply.status < 500 && reply.status != 408 && reply.status != 429) {
          spdlog::error("alerts: {} refused a message with {}; check its settings",
                        name_of(channel_.kind), cause);
          co_return;
        }
        if (reply.status == 429) wait = std::max<SteadyClock::duration>(wait, wait_in(reply));
      } catch (const NotSent& error) {
        cause = error.what();
      } catch (const TransportError&) {
        // Its text has the target, which is secret.
        cause = "no reply";
      }
      if (is_first)
        spdlog::warn("alerts: {} did not take a message ({}); trying again", name_of(channel_.kind),
                     cause);
      co_await sleep_until(SteadyClock::now() + wait);
    }
  }

  Notifier* owner_;
  Channel channel_;
  SteadyClock::duration pace_;
  HttpClient client_;
  std::deque<Alert> waiting_;
  std::size_t dropped_ = 0;
  bool is_sending_ = false;
  SteadyClock::time_point next_;
};

Notifier::Notifier(AlertConfig config, SteadyClock::duration pace) : config_(std::move(config)) {
  for (const Channel& channel : config_.channels) outboxes_.emplace_back(*this, channel, pace);
  if (!outboxes_.empty()) loop_.start();
}

Notifier::~Notifier() {
  const auto patience = SteadyClock::now() + seconds(5);
  while (undelivered_ > 0 && SteadyClock::now() < patience) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  loop_.stop();
}

void Notifier::send(Topic topic, std::string_view text) {
  if (outboxes_.empty() || !config_.topics.contains(topic)) return;
  undelivered_ += outboxes_.size();
  spawn(loop_.executor(),
        hand_in({topic, wall_time(), std::string(text.substr(0, Channel::longest_text))}));
}

Task<> Notifier::hand_in(Alert alert) {
  for (Outbox& outbox : outboxes_) outbox.add(alert);
  co_return;
}

}  // namespace lockstep
