// Describes the REST API as an OpenAPI document.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/json_fwd.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep {

inline constexpr std::int64_t default_page_limit = 100;
inline constexpr std::int64_t largest_page_limit = 10'000;

/// A route that only reads. The routes that change something are the controls.
struct Route {
  std::string path;
  std::string summary;
  std::function<HttpResponse(const HttpRequest&)> answer;
  std::string schema;     ///< The answer's name in schemas.json. A paged list's ends in Page.
  std::string parameter;  ///< The name of an optional query parameter, if there is one.
  std::string content_type = "application/json";
};

/// The document covers `routes` and every control.
Json openapi_document(std::span<const Route> routes, bool reading_is_open);

}  // namespace lockstep
