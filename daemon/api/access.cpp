#include "daemon/api/access.hpp"

#include <algorithm>
#include <optional>

#include <arpa/inet.h>
#include <openssl/evp.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

std::optional<std::string_view> header_of(const HttpRequest& request, std::string_view name) {
  const auto found = request.headers.find(name);
  if (found == request.headers.end()) return std::nullopt;
  return found->second;
}

/// The result has an empty host when `text` is not a scheme, a host and perhaps a port.
Url site_of(std::string_view text) {
  try {
    const Url url = Url::parse(lower_case(text), "http");
    return url.path.empty() ? url : Url{};
  } catch (const InputError&) {
    return {};
  }
}

bool is_numeric(const std::string& host) {
  in6_addr bytes{};
  return inet_pton(AF_INET, host.c_str(), &bytes) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &bytes) == 1;
}

/// Takes the password from USER:PASSWORD in base64, and gives an empty one for anything else.
std::string basic_password(std::string_view encoded) {
  std::string plain(encoded.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(plain.data()),
                                   reinterpret_cast<const unsigned char*>(encoded.data()),
                                   static_cast<int>(encoded.size()));
  plain.resize(std::max(size, 0));
  // OpenSSL decodes the padding too.
  while (plain.ends_with('\0')) plain.pop_back();
  const std::size_t colon = plain.find(':');
  return colon == std::string::npos ? "" : plain.substr(colon + 1);
}

}  // namespace

Access::Access(const Address& listen, std::vector<std::string> hosts, Secret token)
    : listen_{lower_case(listen.host), listen.port},
      hosts_(std::move(hosts)),
      token_(std::move(token)) {}

bool Access::knows_host(const HttpRequest& request) const {
  const auto header = header_of(request, "host");
  // This check is against browsers, and a browser always sends the header.
  if (!header) return true;
  // The port is not compared, because a tunnel changes it.
  const Address named = site_of(fmt::format("http://{}", *header)).address;
  return named.is_loopback() || named.host == listen_.host ||
         std::ranges::count(hosts_, named.host) > 0 ||
         (is_wildcard(listen_) && is_numeric(named.host));
}

bool Access::knows_origin(const HttpRequest& request) const {
  const auto header = header_of(request, "origin");
  if (!header) return true;
  const Url origin = site_of(*header);
  if (origin.address.host.empty()) return false;
  return origin.authority() == lower_case(header_of(request, "host").value_or("")) ||
         std::ranges::count(hosts_, origin.address.host) > 0;
}

bool Access::grants(Right right, const HttpRequest& request) const {
  if (right == Right::read && reading_is_open()) return true;
  const std::string_view header = header_of(request, "authorization").value_or("");
  const std::size_t space = header.find(' ');
  if (space == std::string_view::npos) return false;
  const std::string scheme = lower_case(header.substr(0, space));
  const std::string_view proof = trim(header.substr(space));
  if (scheme == "bearer") return token_.matches(proof);
  // A browser adds Basic credentials to any request by itself, so they never control.
  return scheme == "basic" && right == Right::read && token_.matches(basic_password(proof));
}

}  // namespace lockstep
