#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace lockstep {

/// A fingerprint of numbers and texts: SHA-256 of their little-endian bits, cut to 128 bits.
class Digest {
 public:
  Digest();
  void add(double value);
  /// Adds the text's length too, so that "ab", "c" and "a", "bc" differ.
  void add_text(std::string_view text);
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

/// The Digest of one text.
std::string digest_of(std::string_view text);

/// The SHA-256 in hex, as sha256sum prints it.
std::string sha256_of(std::string_view bytes);

}  // namespace lockstep
