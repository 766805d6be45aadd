#pragma once

#include <functional>
#include <future>
#include <memory>
#include <set>
#include <vector>

#include "daemon/alerts/channel.hpp"
#include "daemon/runtime/state_file.hpp"
#include "exchange/transport/event_loop.hpp"

namespace lockstep {

class Backlog;
class Outbox;

/// Sends alerts from a thread of its own, so that no receiver can delay trading. Each channel gets
/// at most one message in `pace`, with all that has gathered meanwhile. What has not been delivered
/// is kept in the state folder, for the next Notifier there.
class Notifier {
 public:
  /// Called on the Notifier's thread with the channels' problems, whenever those change.
  using Report = std::function<void(const std::vector<std::string>&)>;

  /// The caller must hold the folder's lock.
  Notifier(const AlertConfig& config, const std::filesystem::path& state_folder, Report report,
           SteadyClock::duration pace = std::chrono::seconds(3));
  /// Spends up to five seconds on the alerts that are still waiting.
  ~Notifier();
  Notifier(const Notifier&) = delete;
  Notifier& operator=(const Notifier&) = delete;

  // These two return at once, and any thread may call them.

  /// A channel that stays keeps its waiting alerts, and one that goes loses them.
  void configure(const AlertConfig& config);
  void send(Topic topic, std::string_view text);

 private:
  std::shared_ptr<Outbox> open_outbox(Backlog backlog);
  void apply(const AlertConfig& config);
  void publish_soon();
  void publish();
  Task<> finish();

  EventLoop loop_;
  StateFile file_;
  Report report_;
  SteadyClock::duration pace_;
  std::set<Topic> topics_;
  std::vector<std::shared_ptr<Outbox>> outboxes_;
  std::vector<std::string> problems_;
  bool is_publishing_due_ = false;
  std::promise<void> finished_;
};

}  // namespace lockstep
