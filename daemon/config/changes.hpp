#pragma once

#include <set>
#include <string>

#include "daemon/config/config.hpp"

namespace lockstep {

/// How one configuration differs from another, also in the files that they name.
class ConfigChanges {
 public:
  ConfigChanges(const Config& before, const Config& after);

  /// Whether a running daemon can take them all, with its connections and its orders as they are.
  bool fit_in_place() const;
  std::string describe() const;

 private:
  std::set<std::string> keys_;
};

}  // namespace lockstep
