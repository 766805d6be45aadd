#pragma once

#include <memory>
#include <string>

struct evp_md_ctx_st;

namespace lockstep {

/// A fingerprint of a sequence of numbers: SHA-256 of their little-endian bits, cut to 128 bits.
class Digest {
 public:
  Digest();
  void add(double value);
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace lockstep
