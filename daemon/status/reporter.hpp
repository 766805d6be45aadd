#pragma once

#include <functional>
#include <string>

#include "daemon/alerts/router.hpp"
#include "daemon/journal/journal.hpp"

namespace lockstep {

inline bool is_refusal(OrderEvent event) {
  return event == OrderEvent::rejected || event == OrderEvent::cancel_refused;
}

/// Tells people what happens: it journals the daemon's own notices, and passes those and the
/// trader's records on to the log and the alerts.
class Reporter {
 public:
  using Announce = std::function<void(const std::string& line)>;

  /// `announce` takes a line for each trade and evaluation. If it is empty, they are logged.
  Reporter(const Config& config, Journal& journal, StatusBoard& board, Announce announce);

  /// Journals a notice, and sends it as an alert if its kind is one.
  void note(const Notice& notice, Journal::Durability durability = Journal::Durability::written);
  /// Reports a record that the trader has journalled. `is_trading` is false during recovery.
  void report(const Record& record, const Settings& settings, bool is_trading);
  void announce(const std::string& line) const { announce_(line); }

  AlertRouter& alerts() { return alerts_; }

 private:
  Mode mode_;
  Journal& journal_;
  AlertRouter alerts_;
  Announce announce_;
};

}  // namespace lockstep
