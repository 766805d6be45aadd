#include "exchange/transport/message.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace lockstep {

HttpRequest HttpRequest::from_target(std::string_view method, std::string_view target) {
  const std::size_t question = target.find('?');
  return {
      .method = std::string(method),
      .path = percent_decode(target.substr(0, question)),
      .query = parse_query(question == std::string_view::npos ? "" : target.substr(question + 1)),
      .target = std::string(target)};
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

}  // namespace lockstep
