#include "daemon/runtime/bans.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/log.hpp"

namespace lockstep {

using std::chrono::milliseconds;

Bans::Bans(const std::filesystem::path& state_folder, const VenueConfig& venue)
    : file_(state_folder / "bans.json"),
      host_(venue.rest.address.text()),
      quiet_until_(venue.quiet_until) {
  file_.read([this](const Json& hosts) {
    // Binance bans for three days at most, and no longer wait is obeyed.
    constexpr Millis longest = 3 * millis_per_day + millis_per_second;
    for (const auto& host : hosts.items()) {
      const Pause pause{host.value().at("from"), host.value().at("until")};
      if (pause.from < 0 || pause.until < pause.from || pause.until - pause.from > longest)
        throw InputError("no venue asks for such a pause");
      pauses_[host.key()] = pause;
    }
  });
  const auto own = pauses_.find(host_);
  if (own == pauses_.end()) return;
  const Millis now = wall_time();
  // A clock that has been set back must not make the pause longer than it was.
  const Millis left = own->second.until - std::max(now, own->second.from);
  if (left <= 0) return;
  saved_ = *quiet_until_ = std::max(*quiet_until_, SteadyClock::now() + milliseconds(left));
  log_warning("venue: {} has asked for no requests until {}, as {} records", host_,
              format_time(now + left), file_.path().string());
}

Bans::~Bans() {
  if (is_watching_) save();
}

Task<> Bans::watch() {
  is_watching_ = true;
  for (;;) {
    const milliseconds rest(save() ? 50 : 5000);
    co_await sleep_until(SteadyClock::now() + rest);
  }
}

bool Bans::save() {
  const SteadyClock::time_point until = *quiet_until_;
  if (until == saved_) return true;
  const Millis left = std::chrono::ceil<milliseconds>(until - SteadyClock::now()).count();
  const Millis now = wall_time();
  pauses_[host_] = {now, now + left};
  const bool is_written = file_.write([&] {
    Json hosts = Json::object();
    for (const auto& [host, pause] : pauses_) {
      if (pause.until > now) hosts[host] = {{"from", pause.from}, {"until", pause.until}};
    }
    return hosts;
  });
  if (is_written) saved_ = until;
  return is_written;
}

}  // namespace lockstep
