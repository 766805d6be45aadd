#include "daemon/alerts/outbox.hpp"

#include <algorithm>
#include <utility>

#include "base/log.hpp"

namespace lockstep {

Outbox::Outbox(Executor executor, Backlog backlog, SteadyClock::duration pace,
               std::function<void()> on_change)
    : executor_(std::move(executor)),
      backlog_(std::move(backlog)),
      pace_(pace),
      on_change_(std::move(on_change)) {}

void Outbox::configure(const Channel& channel, const AlertConfig& config) {
  client_ = std::make_shared<HttpClient>(channel.host, tls_for(channel, config));
  channel_ = channel;
  sender_ = config.name;
  backlog_.configure(channel);
  start();
}

void Outbox::add(const Alert& alert) {
  backlog_.add(alert);
  on_change_();
  start();
}

void Outbox::hurry(SteadyClock::time_point deadline) {
  deadline_ = deadline;
  is_hurried_ = true;
  failures_ = 0;
  backoff_.reset();
}

std::vector<std::string> Outbox::problems() const {
  std::vector<std::string> all;
  if (!failure_.empty()) all.push_back(failure_);
  if (backlog_.chat() != backlog_.configured_chat())
    all.push_back(describe_moved_chat(backlog_.configured_chat(), backlog_.chat()));
  return all;
}

void Outbox::start() {
  if (!backlog_.empty() && !std::exchange(is_sending_, true))
    spawn(executor_, send_all(shared_from_this()));
}

SteadyClock::time_point Outbox::next_attempt() const {
  return is_hurried_ ? quiet_until_ : std::max(quiet_until_, rest_until_);
}

bool Outbox::goes_on() const {
  constexpr int last_attempts = 3;
  return !backlog_.empty() &&
         (!deadline_ || (next_attempt() < *deadline_ && failures_ < last_attempts));
}

Task<> Outbox::send_all(std::shared_ptr<Outbox> self) {
  // The wait is made in short steps, since hurry() may bring the next attempt forward.
  constexpr std::chrono::milliseconds step{50};
  while (self->goes_on()) {
    const auto now = SteadyClock::now();
    if (now < self->next_attempt()) {
      co_await sleep_until(std::min(self->next_attempt(), now + step));
    } else {
      const Receipt receipt = co_await self->attempt();
      self->take(receipt);
    }
  }
  self->is_sending_ = false;
}

Task<Receipt> Outbox::attempt() {
  is_hurried_ = false;
  // These are copies, since configure() may run before the reply comes.
  const std::shared_ptr<HttpClient> client = client_;
  Channel channel = channel_;
  channel.chat = backlog_.chat();
  HttpRequest request = alert_request(channel, sender_, backlog_.take_batch(deadline_.has_value()));
  try {
    const HttpResponse reply = co_await client->send(std::move(request));
    co_return Receipt::of(channel, reply);
  } catch (const TransportError& error) {
    co_return Receipt::of(error);
  }
}

void Outbox::take(const Receipt& receipt) {
  const std::string_view kind = name_of(channel_.kind);
  const auto now = SteadyClock::now();
  const std::string earlier = std::exchange(failure_, {});
  if (receipt.verdict == Receipt::Verdict::taken || receipt.verdict == Receipt::Verdict::refused) {
    backlog_.settle();
    backoff_.reset();
    failures_ = 0;
    rest_until_ = now + pace_;
  } else {
    backlog_.put_back();
    ++failures_;
    rest_until_ = now + backoff_.next();
    if (!deadline_) rest_until_ = std::max(rest_until_, now + pace_);
    quiet_until_ = now + receipt.wait;
  }
  switch (receipt.verdict) {
    case Receipt::Verdict::taken:
      break;
    case Receipt::Verdict::try_again:
      failure_ = fmt::format("{} did not take an alert ({}); trying again", kind, receipt.reason);
      if (failure_ != earlier && failures_ == 1) log_warning("alerts: {}", failure_);
      break;
    case Receipt::Verdict::refused:
      failure_ = fmt::format("{} refused an alert ({}); check its settings", kind, receipt.reason);
      log_error("alerts: {}", failure_);
      break;
    case Receipt::Verdict::moved: {
      const std::string news = describe_moved_chat(backlog_.chat(), receipt.new_chat);
      log_warning("alerts: {}", news);
      backlog_.move_to(receipt.new_chat);
      backlog_.add({Topic::outages, wall_time(), news});
    }
  }
  on_change_();
}

}  // namespace lockstep
