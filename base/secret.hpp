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

  /// 256 bits, in hex.
  static Secret random();

  /// Takes the same time wherever the two differ.
  bool matches(std::string_view guess) const;

  bool empty() const { return text_.empty(); }
  bool is_pem() const { return text_.find("-----BEGIN") != std::string::npos; }
  const std::string& reveal() const { return text_; }

 private:
  std::string text_;
};

/// For quoting text in which a key may have been pasted by mistake: hides each long run of letters
/// and digits.
std::string without_keys(std::string_view text);

}  // namespace lockstep
