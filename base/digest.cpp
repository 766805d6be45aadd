#include "base/digest.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

namespace lockstep {
namespace {

void check(int result) {
  if (result != 1) throw std::runtime_error("OpenSSL could not compute SHA-256");
}

}  // namespace

Digest::Digest() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  check(context_ ? EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) : 0);
}

void Digest::add(double value) {
  // Processors differ in the bits of the NaNs that they make.
  const std::uint64_t bits = boost::endian::native_to_little(
      std::isnan(value) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(value));
  check(EVP_DigestUpdate(context_.get(), &bits, sizeof bits));
}

void Digest::add_text(std::string_view text) {
  add(static_cast<double>(text.size()));
  check(EVP_DigestUpdate(context_.get(), text.data(), text.size()));
}

std::string Digest::finish() {
  constexpr std::size_t bytes_kept = 16;
  std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
  check(EVP_DigestFinal_ex(context_.get(), hash.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(hash.begin(), hash.begin() + bytes_kept, ""));
}

std::string digest_of(std::string_view text) {
  Digest digest;
  digest.add_text(text);
  return digest.finish();
}

std::string sha256_of(std::string_view bytes) {
  std::array<unsigned char, 32> hash{};
  check(EVP_Digest(bytes.data(), bytes.size(), hash.data(), nullptr, EVP_sha256(), nullptr));
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

}  // namespace lockstep
