#include "base/secret.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

namespace lockstep {
namespace {

auto raw_sha256_of(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  if (SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), hash.data()) ==
      nullptr) {
    throw std::runtime_error("OpenSSL cannot hash");
  }
  return hash;
}

}  // namespace

Secret Secret::random() {
  std::array<unsigned char, 32> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
    throw std::runtime_error("OpenSSL has no random numbers");
  }
  return Secret(fmt::format("{:02x}", fmt::join(bytes, "")));
}

bool Secret::matches(std::string_view guess) const {
  // Hashes are compared because they have one length, so the time taken does not reveal the
  // secret's.
  const auto own = raw_sha256_of(text_);
  return CRYPTO_memcmp(own.data(), raw_sha256_of(guess).data(), own.size()) == 0;
}

std::string without_keys(std::string_view text) {
  constexpr std::size_t shortest_key = 16;
  const auto in_key = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  std::string shown;
  while (!text.empty()) {
    const auto run =
        std::max<std::size_t>(1, std::ranges::find_if_not(text, in_key) - text.begin());
    shown += run < shortest_key ? text.substr(0, run) : "[hidden]";
    text.remove_prefix(run);
  }
  return shown;
}

}  // namespace lockstep
