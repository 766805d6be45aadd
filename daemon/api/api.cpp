#include "daemon/api/api.hpp"

#include <algorithm>
#include <limits>

#include "base/json.hpp"
#include "base/log.hpp"
#include "daemon/api/access_files.hpp"
#include "daemon/api/dashboard.hpp"
#include "daemon/api/metrics.hpp"
#include "daemon/journal/queries/charts.hpp"
#include "daemon/journal/queries/listings.hpp"
#include "daemon/runtime/priority.hpp"
#include "daemon/status/explanation.hpp"
#include "exchange/transport/http_server.hpp"

namespace lockstep {
namespace {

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
  Page page{.before = std::numeric_limits<std::int64_t>::max(), .limit = default_page_limit};
  for (const auto& [name, text] : query) {
    const auto value = parse_integer(text);
    if (name == "before") {
      if (!value) throw InputError("before must be the `next` of the page before");
      page.before = *value;
    } else if (name == "limit") {
      if (!value || *value < 1 || *value > largest_page_limit) {
        throw InputError("limit must be a whole number from 1 to {}", largest_page_limit);
      }
      page.limit = *value;
    } else {
      throw InputError("unknown parameter {}; {}", excerpt(name),
                       suggest(name, {"before", "limit"}));
    }
  }
  return page;
}

std::string sole_parameter(const TextMap& query, const std::string& known) {
  for (const auto& [name, text] : query) {
    if (name != known)
      throw InputError("unknown parameter {}; {}", excerpt(name), suggest(name, {known}));
  }
  return query.empty() ? "" : query.begin()->second;
}

Access access_of(const Config& config) {
  return {config.listen, config.api_hosts,
          config.api_token.empty() ? keep_token(config.state) : config.api_token};
}

}  // namespace

struct Api::Snapshot {
  std::uint64_t edition;
  Status status;
  Json status_json = status.json();
  HttpResponse status_reply = reply(status_json);
  HttpResponse positions = reply(status.positions_json());
};

Api::Api(const Config& config, const StatusBoard& board, Instruct instruct)
    : state_folder_(config.state),
      folder_ids_(folder_ids(config.state)),
      pairs_(config.pairs),
      timeframe_(config.venue.timeframe),
      journal_(config.state),
      board_(board),
      instruct_(std::move(instruct)),
      access_(access_of(config)) {
  add_routes();
  add_list_routes();
  const auto handler = [this](const HttpRequest& request) {
    HttpResponse response = answer(request);
    response.headers["cache-control"] = "no-store";
    return response;
  };
  address_ = HttpServer(loop_.executor(), config.listen, {.request = handler}).address();
  post_address(state_folder_, address_);
  if (!address_.is_loopback()) {
    log_warning("the API at {} is not encrypted; reach it through a tunnel or a TLS proxy",
                address_.text());
  }
  loop_.post(serve_behind_trading);
  loop_.start();
}

Api::~Api() {
  loop_.stop();
  withdraw_address(state_folder_);
}

void Api::configure(const Config& config) {
  loop_.post([this, access = access_of(config)] { access_ = access; });
}

/// However many clients ask, this thread takes the board's lock only once for each update, so it
/// cannot hold up the trading loop.
const Api::Snapshot& Api::snapshot() const {
  const std::uint64_t edition = board_.edition();
  if (!snapshot_ || snapshot_->edition != edition) {
    snapshot_ = std::make_unique<const Snapshot>(Snapshot{edition, board_.copy()});
  }
  return *snapshot_;
}

void Api::add_routes() {
  const auto candles = [this](const HttpRequest& request) {
    const std::string pair = sole_parameter(request.query, "pair");
    if (!pair.empty() && std::ranges::count(pairs_, pair) == 0) {
      throw InputError("{} is not traded here; {}", excerpt(pair), suggest(pair, pairs_));
    }
    return reply(pair_chart(journal_, pair.empty() ? pairs_.front() : pair, timeframe_));
  };
  const auto explain = [this](const HttpRequest& request) {
    return reply(explanation(journal_, sole_parameter(request.query, "trade")));
  };
  routes_ = {{"/", "The dashboard", [](const HttpRequest&) { return dashboard_page(); }, "", "",
              "text/html; charset=utf-8"},
             {"/api/v1/status", "State, account and the latest evaluation",
              [this](const HttpRequest&) { return snapshot().status_reply; }, "Status"},
             {"/api/v1/positions", "Open positions",
              [this](const HttpRequest&) { return snapshot().positions; }, "Positions"},
             {"/api/v1/explanation", "The gap between live and backtest, or one trade's, in words",
              explain, "Explanation", "trade"},
             {"/api/v1/charts/equity", "Live and backtest equity at up to 401 moments",
              [this](const HttpRequest&) { return reply(equity_chart(journal_)); }, "EquityChart"},
             {"/api/v1/charts/candles", "A pair's latest candles, with the trades of both sides",
              candles, "CandleChart", "pair"},
             {"/api/v1/openapi.json", "This document",
              [this](const HttpRequest&) {
                return reply(openapi_document(routes_, access_.reading_is_open()));
              }},
             {"/healthz", "200 while candles arrive, the account is in reach and there is no fault",
              [this](const HttpRequest& request) { return health(request); }, "Health"},
             {"/metrics", "Prometheus metrics",
              [this](const HttpRequest&) {
                return HttpResponse{.body = prometheus_page(snapshot().status)};
              },
              "", "", "text/plain; version=0.0.4"}};
}

void Api::add_list_routes() {
  const auto add = [this](const char* name, const char* summary, const char* schema) {
    const auto list = [this, name](const HttpRequest& request) {
      return reply(list_page(journal_, name, page_of(request.query)));
    };
    routes_.push_back({fmt::format("/api/v1/{}", name), summary, list, schema});
  };
  add("orders", "Orders with their fills", "OrderPage");
  add("trades", "Closed trades", "TradePage");
  add("equity", "Cash and equity at each close, and the backtest's", "EquityPage");
  add("evaluations", "Finished self-evaluations", "EvaluationPage");
  add("rounds", "Searches for a challenger, and what became of each", "RoundPage");
  add("notices", "Starts, stops, outages, skipped entries, instructions and alerts", "NoticePage");
  const auto alignment = [this](const HttpRequest& request) {
    Json body = snapshot().status_json.at("alignment");
    body.update(list_page(journal_, "matches", page_of(request.query)));
    return reply(body);
  };
  routes_.push_back({"/api/v1/alignment", "Live trades against the backtest's, one by one",
                     alignment, "AlignmentPage"});
}

HttpResponse Api::answer(const HttpRequest& request) const {
  if (!access_.knows_host(request)) {
    return failure(403, "the Host header is foreign; if that name is yours, add it to api.hosts");
  }
  if (!access_.knows_origin(request)) {
    return failure(403, "the Origin header is foreign; if that site is yours, add it to api.hosts");
  }
  return request.path.starts_with(folder_prefix) ? answer_for_folder(request)
                                                 : answer_route(request);
}

HttpResponse Api::answer_for_folder(HttpRequest request) const {
  const std::string rest = request.path.substr(folder_prefix.size());
  const std::string id = rest.substr(0, rest.find('/'));
  if (std::ranges::count(folder_ids_, id) == 0)
    return failure(421, "this is the daemon of another state folder");
  request.path = rest.substr(id.size());
  return answer_route(request);
}

HttpResponse Api::answer_route(const HttpRequest& request) const {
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
  const Status& status = snapshot().status;
  const unsigned code = status.is_healthy() ? 200 : 503;
  if (!access_.grants(Access::Right::read, request)) return reply(Json::object(), code);
  return reply({{"state", name_of(status.state)},
                {"venue_error", text_or_null(status.venue_error)},
                {"account_error", text_or_null(status.account.connection_error)},
                {"faults", status.account.faults}},
               code);
}

}  // namespace lockstep
