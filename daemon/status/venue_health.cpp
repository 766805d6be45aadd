#include "daemon/status/venue_health.hpp"

#include <utility>

#include "base/log.hpp"
#include "base/time/time.hpp"

namespace lockstep {

void VenueHealth::on_connected(const std::string& address) {
  log_info("venue: connected to {}", address);
  if (std::exchange(in_outage_, false)) reporter_.note({"reconnected", address});
  show_connected();
  has_connected_ = true;
}

void VenueHealth::on_outage(const std::string& cause) {
  const bool is_new = !std::exchange(in_outage_, true);
  if (is_new) reporter_.note({"outage", cause});
  board_.update([&](Status& status) {
    status.state = RunState::disconnected;
    status.venue_error = cause;
    status.outages += is_new ? 1 : 0;
  });
}

void VenueHealth::on_stale(Millis open) {
  if (!stale_because_.empty()) return;
  stale_because_ = fmt::format("the venue has had no candle from {} on", format_time(open));
  log_warning("{}", stale_because_);
  reporter_.note({"stale", stale_because_});
  show_connected();
}

void VenueHealth::on_bar() {
  if (!std::exchange(stale_because_, {}).empty() && !in_outage_) show_connected();
}

void VenueHealth::show_connected() {
  board_.update([&](Status& status) {
    status.state = stale_because_.empty() ? RunState::running : RunState::stale;
    status.venue_error = stale_because_;
  });
}

}  // namespace lockstep
