// Tracks whether the venue is in reach and has candles, for the status and the journal's notices.
#pragma once

#include <string>

#include "daemon/status/reporter.hpp"
#include "daemon/status/status.hpp"

namespace lockstep {

class VenueHealth {
 public:
  VenueHealth(StatusBoard& board, Reporter& reporter) : board_(board), reporter_(reporter) {}

  void on_connected(const std::string& address);
  void on_outage(const std::string& cause);
  void on_stale(Millis open);
  void on_bar();

  bool has_ever_connected() const { return has_connected_; }

 private:
  void show_connected();

  StatusBoard& board_;
  Reporter& reporter_;
  bool has_connected_ = false;
  bool in_outage_ = false;
  std::string stale_because_;
};

}  // namespace lockstep
