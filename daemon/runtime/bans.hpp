// A venue's ban or Retry-After binds the next run too, since a request during it makes it longer.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "base/time/time.hpp"
#include "daemon/runtime/state_file.hpp"
#include "exchange/transport/async.hpp"
#include "exchange/venues/registry.hpp"

namespace lockstep {

/// Keeps the pauses that venues have asked for in the state folder.
class Bans {
 public:
  /// Raises the venue's `quiet_until` to the end of what is kept for its host. It writes nothing
  /// unless watch() has run.
  Bans(const std::filesystem::path& state_folder, const VenueConfig& venue);
  ~Bans();
  Bans(const Bans&) = delete;
  Bans& operator=(const Bans&) = delete;

  /// Saves each new pause. Only the holder of the folder's lock may run this, on the venue's loop.
  Task<> watch();

 private:
  /// These are times of the wall clock, since the steady one starts again with the machine.
  struct Pause {
    Millis from;
    Millis until;
  };

  bool save();

  StateFile file_;
  std::string host_;
  std::shared_ptr<SteadyClock::time_point> quiet_until_;
  SteadyClock::time_point saved_;
  std::map<std::string, Pause> pauses_;  ///< By host.
  bool is_watching_ = false;
};

}  // namespace lockstep
