#pragma once

#include <set>
#include <string>

#include "daemon/config/config.hpp"

namespace lockstep {

/// How one configuration differs from another, including in the files that the two name.
class ConfigChanges {
 public:
  ConfigChanges(const Config& before, const Config& after);

  /// Whether a running daemon can take all the changes, with its connections and its orders as they
  /// are.
  bool fit_in_place() const;
  std::string describe() const;

 private:
  std::set<std::string> keys_;
};

}  // namespace lockstep
