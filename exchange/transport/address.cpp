#include "exchange/transport/address.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include <boost/asio/ip/address.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

std::uint16_t usual_port(bool tls) { return tls ? 443 : 80; }

bool is_printable_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter <= '~'; });
}

std::optional<Address> read_address(std::string_view text, std::optional<std::int64_t> port) {
  const std::size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && !text.ends_with(']')) {
    port = parse_integer(text.substr(colon + 1));
    text = text.substr(0, colon);
  }
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  if (bracketed) text = text.substr(1, text.size() - 2);
  if (text.empty() || !is_printable_ascii(text) ||
      text.find_first_of(bracketed ? "/@[]" : "/@[]:") != std::string_view::npos || !port ||
      *port < 0 || *port > std::numeric_limits<std::uint16_t>::max()) {
    return std::nullopt;
  }
  return Address{std::string(text), static_cast<std::uint16_t>(*port)};
}

}  // namespace

Address Address::parse(std::string_view text) {
  if (const auto address = read_address(text, std::nullopt)) return *address;
  throw InputError("{} is not an address; write HOST:PORT, such as 127.0.0.1:8080", excerpt(text));
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool Address::is_loopback() const {
  boost::system::error_code not_numeric;
  const auto numeric = boost::asio::ip::make_address(host, not_numeric);
  return not_numeric ? host == "localhost" : numeric.is_loopback();
}

Url Url::parse(std::string_view text, std::string_view scheme) {
  for (const bool tls : {false, true}) {
    const std::string prefix = fmt::format("{}{}://", scheme, tls ? "s" : "");
    if (!text.starts_with(prefix) || !is_printable_ascii(text) ||
        text.find_first_of("?#") != std::string_view::npos) {
      continue;
    }
    std::string_view rest = text.substr(prefix.size());
    while (rest.ends_with('/')) rest.remove_suffix(1);
    const std::size_t slash = std::min(rest.find('/'), rest.size());
    if (const auto address = read_address(rest.substr(0, slash), usual_port(tls))) {
      return {tls, *address, std::string(rest.substr(slash))};
    }
  }
  throw InputError("{0} is not a usable URL; write {1}s://HOST or {1}://HOST:PORT", excerpt(text),
                   scheme);
}

std::string Url::authority() const {
  const std::string full = address.text();
  return address.port == usual_port(tls) ? full.substr(0, full.rfind(':')) : full;
}

void refuse_plain(const Url& url, std::string_view secure_scheme) {
  if (url.tls || url.address.is_loopback()) return;
  throw InputError("the key would travel to {} unencrypted; write {}://, or use 127.0.0.1",
                   url.address.host, secure_scheme);
}

}  // namespace lockstep
