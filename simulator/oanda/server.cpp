#include "simulator/server.hpp"

#include <algorithm>
#include <deque>
#include <list>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "exchange/transport/http_server.hpp"
#include "simulator/control.hpp"
#include "simulator/oanda/account/simulated_account.hpp"
#include "simulator/oanda/market_data.hpp"
#include "simulator/oanda/names.hpp"
#include "simulator/replay/replay_clock.hpp"
#include "simulator/replay/usual_steps.hpp"

namespace lockstep::sim::oanda {
namespace {

/// Now and then a chunk ends in the middle of a line, as the venue's may.
void send_lines(ChunkedReply& reply, const std::string& text, std::size_t number) {
  constexpr std::size_t split_every = 5;
  const std::string lines = text + '\n';
  const std::size_t cut = number % split_every == 0 ? lines.size() / 2 : 0;
  reply.send(std::string_view(lines).substr(0, cut));
  reply.send(std::string_view(lines).substr(cut));
}

struct Client {
  std::int64_t id;
  ChunkedReply reply;
  MarketView view;
  std::vector<int> pairs;
  std::optional<Millis> acknowledged;
  std::size_t lines = 0;

  void send(const std::string& text) { send_lines(reply, text, ++lines); }

  void send_price(int pair) {
    if (std::ranges::count(pairs, pair) == 0) return;
    if (const Json price = view.price(pair); !price.is_null()) send(to_text(price));
  }
};

class Server final : public VenueServer {
 public:
  Server(const Executor& executor, Market market, Millis timeframe, const SimulatorOptions& options)
      : options_(options),
        replay_(std::move(market), timeframe, options.history,
                ReplayClock::quotes_a_leg(timeframe, options.speed), options.spread),
        replay_clock_(executor, replay_, options.speed,
                      [this](Replay::Event event) { send_event(event); }) {
    granularity_name(timeframe);  // Refuses a timeframe that the venue lacks.
    if (options.faults.revise > 0)
      throw InputError("OANDA streams no candles, so none can be revised; leave that fault out");
    open_account();
    const HttpServer http(
        executor, options.listen,
        {.request = [this](const HttpRequest& request) { return answer(request); },
         .chunked =
             [this](const HttpRequest& request, const ChunkedReply& reply) {
               return request.path.ends_with("/pricing/stream") ? serve(request, reply)
                                                                : serve_transactions(reply);
             }},
        options.tls);
    endpoint_ = {"oanda",
                 {options.tls != nullptr, http.address()},
                 replay_.market().pairs(),
                 timeframe,
                 Secret(token().empty() ? "any-token" : token())};
    spawn(executor, beat());
    if (!options.start_at_first_client) replay_clock_.start();
  }

  const VenueEndpoint& endpoint() const override { return endpoint_; }

 private:
  int pairs() const { return static_cast<int>(replay_.market().pairs().size()); }

  void open_account() {
    std::vector<Instrument> instruments;
    for (int pair = 0; pair < pairs(); ++pair) {
      replay_.set_instrument(pair,
                             instruments.emplace_back(with_whole_units(replay_.market(), pair)));
    }
    const std::vector<std::string>& names = replay_.market().pairs();
    account_.emplace(options_.account.value_or(AccountOptions{.taker_fee = {}}), names, instruments,
                     wall_time);
    const Conversion conversion(names, account_->engine().currency());
    for (const std::string& source : conversion.sources()) {
      if (std::ranges::count(names, source) > 0) continue;
      log_warning("exchange: with no candles of {}, orders that need its rate are cancelled",
                  source);
    }
    for (const auto& [name, chance] : options_.account_faults) account_->set_fault(name, chance);
    quote_to_account();
  }

  void quote_to_account() {
    for (int pair = 0; pair < pairs(); ++pair) {
      const auto quote = replay_.quote(pair);
      account_->set_status(pair, quote && MarketView::is_open(replay_, pair) ? "TRADING" : "HALT");
      if (quote) account_->quote(pair, quote->bid, quote->ask, replay_.reached());
    }
  }

  HttpResponse answer(const HttpRequest& request) {
    if (options_.on_request) options_.on_request(request);
    account_->set_clock(replay_clock_.clock());
    HttpResponse response;
    try {
      response = route(request);
    } catch (const Refusal& refusal) {
      response = refusal.reply();
    }
    response.headers["requestid"] = std::to_string(++requests_);
    return response;
  }

  bool takes_connection() {
    const auto now = SteadyClock::now();
    while (!connections_.empty() && now - connections_.front() >= std::chrono::seconds(1))
      connections_.pop_front();
    if (std::cmp_greater_equal(connections_.size(), options_.connection_limit)) return false;
    connections_.push_back(now);
    return true;
  }

  HttpResponse control(const HttpRequest& request) {
    return answer_control({.replay = replay_,
                           .account = *account_,
                           .faults = options_.faults,
                           .requote = [this](int /*pair*/) { quote_to_account(); },
                           .freeze = [this] { replay_clock_.freeze(); },
                           .resume =
                               [this] {
                                 replay_clock_.resume();
                                 play_if_acknowledged();
                               }},
                          request);
  }

  HttpResponse route(const HttpRequest& request) {
    constexpr std::size_t most_streams = 20;
    if (request.path.starts_with("/sim/") && request.path != replay_ack_path)
      return control(request);
    if (options_.connection_limit > 0 && request.opens_connection && !takes_connection())
      throw Refusal(429, "New connections are too frequent");
    check_token(request, token());
    if (request.method == "POST" && request.path == replay_ack_path)
      return acknowledge(request.query);
    const std::string account = fmt::format("/v3/accounts/{}", simulated_account);
    std::string_view path = request.path;
    const bool is_of_account = path.starts_with(account);
    path.remove_prefix(is_of_account ? account.size() : std::min<std::size_t>(3, path.size()));
    const std::vector<std::string_view> parts = split(path, '/');
    const auto is = [&](std::string_view rest) {
      return request.method == "GET" && is_of_account && path == rest;
    };

    const auto reply = [](const Json& json) { return HttpResponse::json(200, to_text(json)); };
    const MarketView view(replay_, request, options_.spread);
    if (parts.size() == 4 && parts[1] == "instruments" && parts[3] == "candles")
      return reply(view.candles(parts[2], replay_clock_.clock().now));
    if (is("/instruments")) return reply(view.instruments());
    if (is("/pricing")) return reply(view.pricing(replay_clock_.clock()));
    if (is("/transactions/sinceid") && !std::exchange(is_traded_, true))
      replay_clock_.pause_at_opens();
    if (is("/pricing/stream")) {
      view.pairs(false);
    } else if (!is("/transactions/stream")) {
      return account_->answer(request);
    }
    if (clients_.size() + transaction_streams_ >= most_streams)
      throw Refusal(429, "Too many streams are open");
    return {.headers = {{"content-type", "application/octet-stream"},
                        {"transfer-encoding", "chunked"}}};
  }

  std::string token() const { return options_.account ? options_.account->api_key : ""; }

  HttpResponse acknowledge(const TextMap& query) {
    const auto number = [&](const char* name) {
      return query.contains(name) ? parse_integer(query.at(name)) : std::nullopt;
    };
    const auto client = std::ranges::find(clients_, number("client").value_or(0), &Client::id);
    if (client == clients_.end() || !number("time")) throw Refusal(404, "There is no such stream");
    client->acknowledged = number("time");
    play_if_acknowledged();
    return HttpResponse::json(200, "{}");
  }

  Task<> serve(HttpRequest request, ChunkedReply reply) {
    const MarketView view(replay_, request, options_.spread);
    const auto client =
        clients_.insert(clients_.end(), Client{++streams_, reply, view, view.pairs(false)});
    replay_clock_.start();
    if (!request.query.contains("snapshot") ||
        lower_case(request.query.at("snapshot")) != "false") {
      for (int pair = 0; pair < pairs(); ++pair) client->send_price(pair);
    }
    send_step(*client);
    co_await reply.pump();
    clients_.erase(client);
    play_if_acknowledged();
  }

  Task<> serve_transactions(ChunkedReply reply) {
    const int connection = account_->connect(
        [reply, number = std::size_t{0}](const std::string& text) mutable {
          send_lines(reply, text, ++number);
        },
        [reply]() mutable { reply.cut_when_sent(); });
    ++transaction_streams_;
    co_await reply.pump();
    --transaction_streams_;
    account_->disconnect(connection);
  }

  void play_if_acknowledged() {
    const bool all_have =
        !clients_.empty() && std::ranges::all_of(clients_, [&](const Client& client) {
          return client.acknowledged.value_or(end_of_time) >= replay_clock_.clock().now;
        });
    // A reversal's entry waits for a price after its exit, which had to wait for the market to
    // open.
    if (all_have && std::exchange(repeats_open_, false)) {
      send_event(Replay::Event::quote);
    } else {
      replay_clock_.play_if_acknowledged(clients_, &Client::acknowledged);
    }
  }

  Task<> beat() {
    for (;;) {
      co_await sleep_until(SteadyClock::now() + std::chrono::milliseconds(5001));
      for (Client& client : clients_)
        client.send(to_text(client.view.heartbeat(replay_clock_.clock().now)));
      account_->set_clock(replay_clock_.clock());
    }
  }

  void send_step(Client& client) const {
    // Two steps can have one time.
    if (client.acknowledged) client.acknowledged = -1;
    Json beat = client.view.heartbeat(replay_clock_.clock().now);
    beat["replay"] = {{"client", client.id}, {"last", replay_.finished()}};
    client.send(to_text(beat));
  }

  void send_event(Replay::Event event) {
    const bool is_close = event == Replay::Event::close;
    if (is_close && options_.before_close)
      options_.before_close(replay_.market().time(replay_.forming_row() - 1));
    const bool is_step = is_traded_ && replay_clock_.stepped() && replay_.quotes_made() == 1;
    for (int pair = 0; pair < pairs(); ++pair) {
      repeats_open_ = repeats_open_ || (is_step && !account_->engine().markets[pair].is_open &&
                                        MarketView::is_open(replay_, pair));
    }
    quote_to_account();
    for (Client& client : clients_) {
      for (int pair = 0; pair < pairs(); ++pair) {
        // At a close, the only price that is sent is the one that says a market has closed.
        if (MarketView::is_open(replay_, pair) != is_close) client.send_price(pair);
      }
      if (is_close) send_close(client);
      if (is_step) send_step(client);
    }
  }

  void send_close(Client& client) const {
    const auto due = [&](std::size_t every) {
      return is_fault_due(every, replay_.forming_row() - options_.history);
    };
    const Faults& faults = options_.faults;
    if (due(faults.cut) || due(faults.restart)) client.reply.cut_when_sent();
    if (due(faults.garbage)) {
      client.send(R"({"type":"PRICE","bids":[{"pri)");
      client.send(R"({"type":"HEARTBEAT","time":"yesterday"})");
    }
    if (due(faults.oversize)) client.send(std::string(2 * LineStream::longest_line, ' '));
    if (!due(faults.drop) || replay_clock_.stepped() || replay_.finished()) send_step(client);
  }

  SimulatorOptions options_;
  Replay replay_;
  ReplayClock replay_clock_;
  VenueEndpoint endpoint_;
  std::optional<SimulatedAccount> account_;
  bool is_traded_ = false;  ///< Someone follows the account's log.
  bool repeats_open_ = false;
  /// When each new connection of the last second came.
  std::deque<SteadyClock::time_point> connections_;
  std::size_t transaction_streams_ = 0;
  std::list<Client> clients_;
  std::int64_t streams_ = 0;
  std::int64_t requests_ = 0;
};

}  // namespace

std::unique_ptr<VenueServer> make_server(const Executor& executor, Market market, Millis timeframe,
                                         const SimulatorOptions& options) {
  return std::make_unique<Server>(executor, std::move(market), timeframe, options);
}

}  // namespace lockstep::sim::oanda
