// Whether the venue is in reach and has candles, as the status and the journal's notices tell it.
#pragma once

#include <functional>
#include <string>

#include "daemon/status/status.hpp"

namespace lockstep {

class VenueHealth {
 public:
  using Note = std::function<void(const std::string& kind, const std::string& text)>;

  VenueHealth(StatusBoard& board, Note note) : board_(board), note_(std::move(note)) {}

  void on_connected(const std::string& address);
  void on_outage(const std::string& cause);
  void on_stale(Millis open);
  void on_bar();

  bool has_ever_connected() const { return has_connected_; }

 private:
  void show_connected();

  StatusBoard& board_;
  Note note_;
  bool has_connected_ = false;
  bool in_outage_ = false;
  std::string stale_because_;
};

}  // namespace lockstep
