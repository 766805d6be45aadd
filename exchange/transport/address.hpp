// Addresses, URLs and percent-encoding. A bad address is an InputError that says what to write.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/secret.hpp"

namespace lockstep {

using TextMap = std::map<std::string, std::string, std::less<>>;

struct Address {
  std::string host;
  std::uint16_t port = 0;

  /// HOST:PORT, with an IPv6 host in brackets. Port 0 lets the system choose.
  static Address parse(std::string_view text);
  std::string text() const;
  bool is_loopback() const;
};

struct Url {
  bool tls = false;
  Address address;
  std::string path;  ///< Empty, or with a slash at the start and none at the end.

  /// `scheme` is "http" or "ws"; its secure form is accepted too.
  static Url parse(std::string_view text, std::string_view scheme);
  /// Gives the Host header, which leaves out the port when that is the scheme's own.
  std::string authority() const;
};

/// Where a simulator listens and what it serves. This is all that it tells the adapters' side.
struct VenueEndpoint {
  std::string venue;
  Url url;  ///< REST and all streams share it.
  std::vector<std::string> pairs;
  std::int64_t timeframe = 0;  ///< In milliseconds.
  Secret token;                ///< Empty where market data needs none.
};

/// Escapes all but letters, digits and -_.~, in upper-case hex. Signatures cover these bytes.
std::string percent_encode(std::string_view text);

/// Text with a broken escape is taken as it stands.
std::string percent_decode(std::string_view text);

/// Reads `a=1&b=2`, as a query or a form body has it.
TextMap parse_query(std::string_view text);

/// Throws an InputError where a key would cross a network unencrypted.
void refuse_plain(const Url& url, std::string_view secure_scheme);

}  // namespace lockstep
