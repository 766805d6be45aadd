#include "daemon/api/api.hpp"

#include <algorithm>
#include <limits>

#include <spdlog/spdlog.h>

#include "base/json.hpp"
#include "daemon/api/listings.hpp"
#include "daemon/api/pages.hpp"
#include "exchange/transport/http_server.hpp"

namespace lockstep {
namespace {

constexpr std::int64_t default_limit = 100;
constexpr std::int64_t largest_limit = 10'000;

HttpResponse reply(const Json& body, unsigned status = 200) {
  return HttpResponse::json(status, to_text(body) + '\n');
}

Page page_of(const TextMap& query) {
  Page page{.before = std::numeric_limits<std::int64_t>::max(), .limit = default_limit};
  for (const auto& [name, text] : query) {
    const auto value = parse_integer(text);
    if (name == "before") {
      if (!value) throw InputError("before must be the `next` of the page before");
      page.before = *value;
    } else if (name == "limit") {
      if (!value || *value < 1 || *value > largest_limit) {
        throw InputError("limit must be a whole number from 1 to {}", largest_limit);
      }
      page.limit = *value;
    } else {
      throw InputError("unknown parameter {}; {}", excerpt(name),
                       suggest(name, {"before", "limit"}));
    }
  }
  return page;
}

}  // namespace

Api::Api(const Address& listen, const std::filesystem::path& state_folder, const StatusBoard& board)
    : journal_(state_folder), board_(board) {
  add_routes();
  const auto handler = [this](const HttpRequest& request) { return answer(request); };
  address_ = HttpServer(loop_.executor(), listen, {.request = handler}).address();
  if (!listen.is_loopback()) {
    spdlog::warn("the API has no access control, and anyone who can reach {} can read it",
                 address_.text());
  }
  loop_.start();
}

Api::~Api() { loop_.stop(); }

void Api::add_routes() {
  const auto list = [this](const char* name) {
    return [this, name](const HttpRequest& request) {
      return reply(list_page(journal_.database(), name, page_of(request.query)));
    };
  };
  const auto alignment = [this](const HttpRequest& request) {
    Json body = board_.status_json().at("alignment");
    body.update(list_page(journal_.database(), "matches", page_of(request.query)));
    return reply(body);
  };
  const auto home = [this](const HttpRequest&) {
    std::vector<std::string> paths;
    for (const Route& route : std::span(routes_).subspan(1)) paths.push_back(route.path);
    return HttpResponse{.body = status_page(board_.status_json(), paths)};
  };
  routes_ = {
      {"/", "The status, for a browser", home, false, "text/html; charset=utf-8"},
      {"/api/v1/status", "State, account and the latest evaluation",
       [this](const HttpRequest&) { return reply(board_.status_json()); }},
      {"/api/v1/positions", "Open positions",
       [this](const HttpRequest&) { return reply(board_.positions_json()); }},
      {"/api/v1/orders", "Orders with their fills", list("orders"), true},
      {"/api/v1/trades", "Closed trades", list("trades"), true},
      {"/api/v1/equity", "Cash and equity at each close", list("equity"), true},
      {"/api/v1/evaluations", "Finished self-evaluations", list("evaluations"), true},
      {"/api/v1/alignment", "Live trades against the backtest's, one by one", alignment, true},
      {"/api/v1/notices", "Starts, stops, outages, holes and skipped entries", list("notices"),
       true},
      {"/api/v1/openapi.json", "This document",
       [this](const HttpRequest&) { return reply(openapi()); }},
      {"/healthz", "200 while candles are arriving, and otherwise 503",
       [this](const HttpRequest&) { return health(); }},
      {"/metrics", "Prometheus metrics",
       [this](const HttpRequest&) {
         return HttpResponse{.body = prometheus_page(board_.status_json())};
       },
       false, "text/plain; version=0.0.4"}};
}

HttpResponse Api::answer(const HttpRequest& request) const {
  const auto route = std::ranges::find(routes_, request.path, &Route::path);
  if (route == routes_.end()) {
    return reply({{"error", "there is no such route; /api/v1/openapi.json lists them"}}, 404);
  }
  if (request.method != "GET") {
    HttpResponse response = reply({{"error", "only GET is allowed here"}}, 405);
    response.headers["allow"] = "GET, HEAD";
    return response;
  }
  try {
    HttpResponse response = route->answer(request);
    response.headers["content-type"] = route->content_type;
    response.headers["cache-control"] = "no-store";
    return response;
  } catch (const InputError& error) {
    return reply({{"error", error.what()}}, 400);
  }
}

HttpResponse Api::health() const {
  const Json status = board_.status_json();
  const Json& state = status.at("state");
  const bool healthy = state == "running" || state == "finished";
  return reply({{"state", state}, {"venue_error", status.at("venue_error")}}, healthy ? 200 : 503);
}

Json Api::openapi() const {
  const Json paging{{{"name", "limit"},
                     {"in", "query"},
                     {"schema",
                      {{"type", "integer"},
                       {"minimum", 1},
                       {"maximum", largest_limit},
                       {"default", default_limit}}}},
                    {{"name", "before"},
                     {"in", "query"},
                     {"description", "The `next` of the page before"},
                     {"schema", {{"type", "integer"}}}}};
  Json paths;
  for (const Route& route : routes_) {
    Json& get = paths[route.path]["get"];
    get["summary"] = route.summary;
    get["responses"]["200"] = {{"description", "OK"},
                               {"content", {{route.content_type, Json::object()}}}};
    if (route.paged) {
      get["parameters"] = paging;
      get["responses"]["400"] = {{"description", "A parameter is wrong"}};
    }
  }
  paths["/healthz"]["get"]["responses"]["503"] = {
      {"description", "Starting, stale or disconnected"}};
  return {{"openapi", "3.0.3"},
          {"info", {{"title", "Lockstep"}, {"version", LOCKSTEP_VERSION}}},
          {"paths", paths}};
}

}  // namespace lockstep
