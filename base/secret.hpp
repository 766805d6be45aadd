#pragma once

#include <string>
#include <utility>

namespace lockstep {

/// A key or a token. It has no formatter and no JSON form, so it cannot be logged by accident.
class Secret {
 public:
  Secret() = default;
  explicit Secret(std::string text) : text_(std::move(text)) {}

  bool empty() const { return text_.empty(); }
  const std::string& reveal() const { return text_; }

 private:
  std::string text_;
};

}  // namespace lockstep
