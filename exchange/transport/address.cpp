#include "exchange/transport/address.hpp"

#include <limits>
#include <optional>

#include <boost/asio/ip/address.hpp>
#include <boost/url/authority_view.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

namespace urls = boost::urls;

std::uint16_t usual_port(bool tls) { return tls ? 443 : 80; }

// Boost.URL 1.81 refuses a host name that begins like an IPv4 address, such as 10.0.0.5.nip.io. It
// takes the name if its first digit is percent-encoded, which for a digit means "%3" in front.
constexpr std::string_view digit_escape = "%3";

std::string with_host_escaped(std::string_view text, std::size_t host_start) {
  std::string escaped(text);
  if (host_start < text.size() && text[host_start] >= '0' && text[host_start] <= '9')
    escaped.insert(host_start, digit_escape);
  return escaped;
}

/// `port` is the default, without which the authority must name one.
std::optional<Address> address_in(const urls::authority_view& authority,
                                  std::optional<std::int64_t> port) {
  // The library's own number does not tell a port that is too large from port 0.
  if (authority.has_port()) port = parse_integer(authority.port());
  std::string_view host = authority.encoded_host_address();
  if (host.starts_with(digit_escape)) host.remove_prefix(digit_escape.size());
  if (authority.has_userinfo() || host.empty() || !port ||
      *port > std::numeric_limits<std::uint16_t>::max()) {
    return std::nullopt;
  }
  return Address{std::string(host), static_cast<std::uint16_t>(*port)};
}

std::optional<Url> read_url(std::string_view text, std::string_view scheme) {
  const std::size_t slashes = text.find("//");
  if (slashes == std::string_view::npos) return std::nullopt;
  const std::string escaped = with_host_escaped(text, slashes + 2);
  const auto url = urls::parse_absolute_uri(escaped);
  if (!url || !url->has_authority() || url->has_query()) return std::nullopt;
  const std::string_view given = url->scheme();
  const bool tls = given == fmt::format("{}s", scheme);
  const auto address = address_in(url->authority(), usual_port(tls));
  if (!address || (!tls && given != scheme)) return std::nullopt;
  std::string_view path = url->encoded_path();
  while (path.ends_with('/')) path.remove_suffix(1);
  return Url{tls, *address, std::string(path)};
}

}  // namespace

Address Address::parse(std::string_view text) {
  const std::string escaped = with_host_escaped(text, 0);
  if (const auto authority = urls::parse_authority(escaped)) {
    if (const auto address = address_in(*authority, std::nullopt)) return *address;
  }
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
  if (const auto url = read_url(text, scheme)) return *url;
  throw InputError("{0} is not a usable URL; write {1}s://HOST or {1}://HOST:PORT", excerpt(text),
                   scheme);
}

std::string Url::authority() const {
  const std::string full = address.text();
  return address.port == usual_port(tls) ? full.substr(0, full.rfind(':')) : full;
}

std::string percent_encode(std::string_view text) {
  return urls::encode(text, urls::unreserved_chars);
}

std::string percent_decode(std::string_view text) {
  const auto escaped = urls::make_pct_string_view(text);
  return escaped ? escaped->decode() : std::string(text);
}

// The library's parser refuses a whole query for one bare quote, as in symbols=["A"], which venues
// accept and people type.
TextMap parse_query(std::string_view text) {
  TextMap values;
  for (const std::string_view entry : split(text, '&')) {
    if (entry.empty()) continue;
    const std::size_t equals = entry.find('=');
    values[percent_decode(entry.substr(0, equals))] =
        equals == std::string_view::npos ? "" : percent_decode(entry.substr(equals + 1));
  }
  return values;
}

void refuse_plain(const Url& url, std::string_view secure_scheme) {
  if (url.tls || url.address.is_loopback()) return;
  throw InputError("the key would travel to {} unencrypted; write {}://, or use 127.0.0.1",
                   url.address.host, secure_scheme);
}

}  // namespace lockstep
