#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"

namespace lockstep::freqtrade {

/// What the text of a Python file shows of a strategy's settings, without running it. Where it is
/// unsure it says that a setting may matter, since an override that changes nothing does no harm.
class StrategySource {
 public:
  /// With an empty `name`, the file's only class is taken.
  StrategySource(const std::filesystem::path& file, const std::string& name);

  bool has_class() const { return !body_.empty(); }
  bool is_for_lockstep() const;
  /// Whether the class, or one that it derives from, may use this name.
  bool may_use(const std::string& name) const;
  /// The constant that the class certainly gives this attribute, or null.
  Json constant(const std::string& attribute) const;

 private:
  std::string text_;
  std::vector<std::string> body_;  ///< The class's lines, its heading first.
};

}  // namespace lockstep::freqtrade
