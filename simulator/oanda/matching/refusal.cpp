#include "simulator/oanda/matching/refusal.hpp"

#include <fmt/core.h>

#include "base/json.hpp"

namespace lockstep::sim::oanda {

HttpResponse Refusal::reply() const {
  Json body{{"errorMessage", what()}};
  if (!code.empty()) body["errorCode"] = code;
  HttpResponse response = HttpResponse::json(status, to_text(body));
  if (status == 429) response.headers.emplace("retry-after", "1");
  return response;
}

void refuse_value(std::string_view name) {
  throw Refusal(400, fmt::format("Invalid value specified for '{}'", name));
}

void check_token(const HttpRequest& request, std::string_view token) {
  constexpr std::string_view scheme = "Bearer ";
  const auto given = request.headers.find("authorization");
  if (given == request.headers.end() || !given->second.starts_with(scheme) ||
      (!token.empty() && given->second.substr(scheme.size()) != token)) {
    throw Refusal(401, "Insufficient authorization to perform request.");
  }
}

}  // namespace lockstep::sim::oanda
