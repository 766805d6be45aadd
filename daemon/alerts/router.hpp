#pragma once

#include <functional>
#include <optional>

#include "daemon/alerts/notifier.hpp"
#include "daemon/status/status.hpp"

namespace lockstep {

/// Decides which of the daemon's events are alerts, and words them.
class AlertRouter {
 public:
  /// The caller must hold the state folder's lock. The board shows what cannot be delivered.
  AlertRouter(const Config& config, StatusBoard& board);

  void configure(const AlertConfig& config);

  void tell(const Record& record, const Settings& settings);
  /// Sends the summary of a day once `close` lies in the next one.
  void on_bar(Millis close, const std::function<Status()>& status);

 private:
  bool has_channels_;
  Notifier notifier_;
  std::optional<Millis> day_;
  double profit_ = 0;  ///< The profit at the start of `day_`, or of this run.
  std::int64_t closed_trades_ = 0;
};

}  // namespace lockstep
