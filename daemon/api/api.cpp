#include "daemon/api/api.hpp"

#include <algorithm>
#include <limits>

#include <spdlog/spdlog.h>

#include "base/json.hpp"
#include "daemon/api/contact.hpp"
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

HttpResponse failure(unsigned status, std::string_view cause, const TextMap& headers = {}) {
  HttpResponse response = reply({{"error", cause}}, status);
  response.headers.insert(headers.begin(), headers.end());
  return response;
}

HttpResponse token_wanted(std::string_view scheme) {
  return failure(401, "the token is missing or wrong; send Authorization: Bearer TOKEN",
                 {{"www-authenticate", fmt::format(R"({} realm="Lockstep")", scheme)}});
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

Api::Api(const Config& config, const StatusBoard& board, Instruct instruct)
    : state_folder_(config.state),
      pairs_(config.pairs),
      journal_(config.state),
      board_(board),
      instruct_(std::move(instruct)),
      access_(config.listen, config.api_hosts,
              config.api_token.empty() ? keep_token(config.state) : config.api_token) {
  add_routes();
  const auto handler = [this](const HttpRequest& request) {
    HttpResponse response = answer(request);
    response.headers["cache-control"] = "no-store";
    return response;
  };
  address_ = HttpServer(loop_.executor(), config.listen, {.request = handler}).address();
  post_address(state_folder_, address_);
  if (!address_.is_loopback()) {
    spdlog::warn("the API at {} is not encrypted; reach it through a tunnel or a TLS proxy",
                 address_.text());
  }
  loop_.start();
}

Api::~Api() {
  loop_.stop();
  withdraw_address(state_folder_);
}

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
      {"/api/v1/notices", "Starts, stops, outages, skipped entries, instructions and alerts",
       list("notices"), true},
      {"/api/v1/openapi.json", "This document",
       [this](const HttpRequest&) { return reply(openapi()); }},
      {"/healthz", "200 while candles arrive and the account is in reach, and otherwise 503",
       [this](const HttpRequest& request) { return health(request); }},
      {"/metrics", "Prometheus metrics",
       [this](const HttpRequest&) {
         return HttpResponse{.body = prometheus_page(board_.status_json())};
       },
       false, "text/plain; version=0.0.4"}};
}

HttpResponse Api::answer(const HttpRequest& request) const {
  if (!access_.knows_host(request)) {
    return failure(403, "the Host header is foreign; if that name is yours, add it to api.hosts");
  }
  if (!access_.knows_origin(request)) {
    return failure(403, "the Origin header is foreign; if that site is yours, add it to api.hosts");
  }
  const auto* control = std::ranges::find(control_routes, request.path, &Control::path);
  const auto route = std::ranges::find(routes_, request.path, &Route::path);
  try {
    if (control != control_routes.end()) return answer_control(*control, request);
    if (route != routes_.end()) return answer_read(*route, request);
  } catch (const InputError& error) {
    return failure(400, error.what());
  }
  return failure(404, "there is no such route; /api/v1/openapi.json lists them");
}

HttpResponse Api::answer_read(const Route& route, const HttpRequest& request) const {
  if (request.method != "GET") {
    return failure(405, "only GET is allowed here", {{"allow", "GET, HEAD"}});
  }
  // A browser asks its user for a password only when it is offered Basic.
  if (route.path != "/healthz" && !access_.grants(Access::Right::read, request)) {
    return token_wanted("Basic");
  }
  HttpResponse response = route.answer(request);
  response.headers["content-type"] = route.content_type;
  return response;
}

HttpResponse Api::answer_control(const Control& control, const HttpRequest& request) const {
  if (request.method != "POST")
    return failure(405, "only POST is allowed here", {{"allow", "POST"}});
  if (!access_.grants(Access::Right::control, request)) return token_wanted("Bearer");
  if (!request.query.empty())
    throw InputError("this route takes no query; fields go in a JSON body");
  const Instruction instruction = read_instruction(control, request.body, pairs_);
  try {
    const std::string message = instruct_(instruction);
    return reply({{"message", message}});
  } catch (const InputError& refusal) {
    return failure(409, refusal.what());
  } catch (const std::runtime_error& error) {
    return failure(503, error.what());
  }
}

HttpResponse Api::health(const HttpRequest& request) const {
  const Json status = board_.status_json();
  const Json& state = status.at("state");
  const Json& trouble = status.at("account_error");
  const unsigned code =
      (state == "running" && trouble.is_null()) || state == "finished" ? 200 : 503;
  if (!access_.grants(Access::Right::read, request)) return reply(Json::object(), code);
  return reply(
      {{"state", state}, {"venue_error", status.at("venue_error")}, {"account_error", trouble}},
      code);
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
    if (!access_.reading_is_open() && route.path != "/healthz") {
      get["security"] = Json::parse(R"([{"bearer": []}, {"basic": []}])");
    }
    if (route.paged) {
      get["parameters"] = paging;
      get["responses"]["400"] = {{"description", "A parameter is wrong"}};
    }
  }
  for (const Control& control : control_routes)
    paths[control.path()]["post"] = describe_control(control);
  for (Json& path : paths) {
    for (Json& operation : path) {
      operation["responses"]["403"] = {{"description", "The Host or Origin header is foreign"}};
      if (!operation.contains("security")) continue;
      operation["responses"]["401"] = {{"description", "The token is missing or wrong"}};
    }
  }
  paths["/healthz"]["get"]["responses"]["503"] = {
      {"description", "Starting, stale, disconnected, or without its account"}};
  const Json schemes{{"bearer", {{"type", "http"}, {"scheme", "bearer"}}},
                     {"basic", {{"type", "http"}, {"scheme", "basic"}}}};
  return {{"openapi", "3.0.3"},
          {"info", {{"title", "Lockstep"}, {"version", LOCKSTEP_VERSION}}},
          {"paths", paths},
          {"components", {{"securitySchemes", schemes}}}};
}

}  // namespace lockstep
