#include "daemon/alerts/notifier.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "daemon/alerts/outbox.hpp"

namespace lockstep {

Notifier::Notifier(const AlertConfig& config, const std::filesystem::path& state_folder,
                   Report report, SteadyClock::duration pace)
    : file_(state_folder / "alerts.json"), report_(std::move(report)), pace_(pace) {
  file_.read([this](const Json& backlogs) {
    for (const Json& backlog : backlogs) outboxes_.push_back(open_outbox(Backlog(backlog)));
  });
  apply(config);
  loop_.start();
}

Notifier::~Notifier() {
  const std::future<void> finished = finished_.get_future();
  spawn(loop_.executor(), finish());
  finished.wait();
  loop_.stop();
}

void Notifier::configure(const AlertConfig& config) {
  loop_.post([this, config] { apply(config); });
}

void Notifier::send(Topic topic, std::string_view text) {
  loop_.post([this, alert = Alert{topic, wall_time(), std::string(text)}] {
    if (!topics_.contains(alert.topic)) return;
    for (const auto& outbox : outboxes_) outbox->add(alert);
  });
}

std::shared_ptr<Outbox> Notifier::open_outbox(Backlog backlog) {
  return std::make_shared<Outbox>(loop_.executor(), std::move(backlog), pace_,
                                  [this] { publish_soon(); });
}

void Notifier::apply(const AlertConfig& config) {
  topics_ = config.topics;
  std::vector<std::shared_ptr<Outbox>> next;
  for (const Channel& channel : config.channels) {
    const auto own = std::ranges::find_if(
        outboxes_, [&](const auto& outbox) { return outbox->backlog().belongs_to(channel); });
    next.push_back(own == outboxes_.end() ? open_outbox(Backlog(channel)) : *own);
    next.back()->configure(channel, config);
  }
  for (const auto& outbox : outboxes_) {
    if (std::ranges::count(next, outbox) == 0) outbox->retire();
  }
  outboxes_ = std::move(next);
  publish_soon();
}

/// A burst of alerts is written once.
void Notifier::publish_soon() {
  if (!std::exchange(is_publishing_due_, true)) loop_.post([this] { publish(); });
}

void Notifier::publish() {
  is_publishing_due_ = false;
  file_.write([this] {
    Json backlogs = Json::array();
    for (const auto& outbox : outboxes_) {
      if (outbox->backlog().is_worth_keeping()) backlogs.push_back(outbox->backlog().json());
    }
    return backlogs;
  });
  std::vector<std::string> problems;
  for (const auto& outbox : outboxes_)
    std::ranges::move(outbox->problems(), std::back_inserter(problems));
  if (std::exchange(problems_, problems) != problems) report_(problems);
}

Task<> Notifier::finish() {
  const auto deadline = SteadyClock::now() + std::chrono::seconds(5);
  for (const auto& outbox : outboxes_) outbox->hurry(deadline);
  while (std::ranges::any_of(outboxes_, &Outbox::is_sending) && SteadyClock::now() < deadline)
    co_await sleep_until(SteadyClock::now() + std::chrono::milliseconds(10));
  publish();
  finished_.set_value();
}

}  // namespace lockstep
