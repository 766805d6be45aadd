#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace lockstep {

/// A key or a token. It has no formatter and no JSON form, so it cannot be logged by accident.
class Secret {
 public:
  Secret() = default;
  explicit Secret(std::string text) : text_(std::move(text)) {}

  /// A new secret of 256 random bits, in hex.
  static Secret random();

  /// Compares in constant time, so that timing does not reveal how much of a guess is right.
  bool matches(std::string_view guess) const;

  bool empty() const { return text_.empty(); }
  bool is_pem() const { return text_.find("-----BEGIN") != std::string::npos; }
  const std::string& reveal() const { return text_; }

 private:
  std::string text_;
};

/// Hides each long run of letters and digits. Use it to quote text into which a key may have been
/// pasted by mistake.
std::string without_keys(std::string_view text);

}  // namespace lockstep
