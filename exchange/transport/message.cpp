#include "exchange/transport/message.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include <fmt/core.h>

#include "base/text.hpp"

namespace lockstep {
namespace {

std::string percent_decode(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escaped = text.size() >= 3 && text[0] == '%' &&
                         std::from_chars(&text[1], &text[1] + 2, byte, 16).ptr == &text[1] + 2;
    decoded += escaped ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

}  // namespace

HttpRequest HttpRequest::from_target(std::string_view method, std::string_view target) {
  const std::size_t question = target.find('?');
  return {
      .method = std::string(method),
      .path = percent_decode(target.substr(0, question)),
      .query = parse_query(question == std::string_view::npos ? "" : target.substr(question + 1)),
      .target = std::string(target)};
}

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

std::chrono::seconds wait_asked(unsigned status, std::string_view header) {
  constexpr std::chrono::seconds longest = std::chrono::days(3);
  const std::int64_t unsaid = status == 418 || status == 429 ? 60 : 0;
  return std::clamp(std::chrono::seconds(parse_integer(header).value_or(unsaid)), {}, longest);
}

std::chrono::seconds wait_asked(const HttpResponse& reply) {
  const auto header = reply.headers.find("retry-after");
  return wait_asked(reply.status, header == reply.headers.end() ? "" : header->second);
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 ||
        std::string_view("-_.~").find(letter) != std::string_view::npos) {
      encoded += letter;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

}  // namespace lockstep
