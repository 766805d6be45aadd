#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/json_fwd.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep {

inline constexpr std::int64_t default_page_limit = 100;
inline constexpr std::int64_t largest_page_limit = 10'000;

/// One that reads.
struct Route {
  std::string path;
  std::string summary;
  std::function<HttpResponse(const HttpRequest&)> answer;
  std::string schema;     ///< Of its JSON, in schemas.json. Those of lists end in Page.
  std::string parameter;  ///< An optional one, in the query.
  std::string content_type = "application/json";
};

/// Of those routes and the controls.
Json openapi_document(std::span<const Route> routes, bool reading_is_open);

}  // namespace lockstep
