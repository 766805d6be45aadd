#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/secret.hpp"
#include "exchange/transport/address.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep {

/// Decides who may use the API.
class Access {
 public:
  enum class Right : std::uint8_t { read, control };

  /// `hosts` are further names of the API, in lower case.
  Access(const Address& listen, std::vector<std::string> hosts, Secret token);

  /// False for a name that an attacker's DNS may have pointed here.
  bool knows_host(const HttpRequest& request) const;
  /// False when a page of another site has made the request.
  bool knows_origin(const HttpRequest& request) const;

  bool grants(Right right, const HttpRequest& request) const;
  bool reading_is_open() const { return listen_.is_loopback(); }

 private:
  Address listen_;
  std::vector<std::string> hosts_;
  Secret token_;
};

/// Whether the address stands for all of the machine's addresses.
inline bool is_wildcard(const Address& address) {
  return address.host == "0.0.0.0" || address.host == "::";
}

}  // namespace lockstep
