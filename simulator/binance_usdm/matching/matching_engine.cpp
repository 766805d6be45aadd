#include "simulator/binance_usdm/matching/matching_engine.hpp"

#include <utility>

#include "data/pair.hpp"
#include "simulator/binance/matching/fill_rules.hpp"
#include "simulator/binance/names.hpp"
#include "simulator/binance_usdm/matching/order_rules.hpp"

namespace lockstep::sim::binance::usdm {
namespace {

constexpr int first_leverage = 20;

ApiError too_large_for_leverage() {
  return {-2027, "Exceeded the maximum allowable position at current leverage."};
}

Contract contract_of(const std::string& pair, std::span<const MarginTier> tiers) {
  if (!is_perpetual(pair) || pair.substr(pair.find(':') + 1) != quote_asset(pair)) {
    throw InputError(
        "{} is not a linear perpetual, which is written like BTC/USDT:USDT; name its file like "
        "BTC_USDT_USDT-1h-futures.csv",
        excerpt(pair));
  }
  return {{.name = symbol_name(pair),
           .base = std::string(base_asset(pair)),
           .quote = std::string(quote_asset(pair))},
          tiers_of(tiers)};
}

}  // namespace

MatchingEngine::MatchingEngine(const AccountOptions& options, const std::vector<std::string>& pairs,
                               std::span<const std::vector<MarginTier>> tiers, FaultDice& dice)
    : options_(options), dice_(dice), books_(pairs.size()) {
  check_one_wallet(pairs);
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    contracts_.push_back(contract_of(
        pairs[pair], pair < tiers.size() ? tiers[pair] : std::span<const MarginTier>()));
    ledger_.add_pair(std::min(first_leverage, contracts_.back().tiers.front().max_leverage));
  }
  for (const auto& [asset, amount] : options.balances) transfer(asset, amount);
}

int MatchingEngine::pair_of(std::string_view symbol) const {
  const auto found = std::ranges::find(contracts_, symbol, &Contract::name);
  if (found == contracts_.end()) throw invalid_symbol();
  return static_cast<int>(found - contracts_.begin());
}

bool MatchingEngine::has_orders(int pair) const {
  return std::ranges::any_of(books_[pair].orders, &Order::is_open) ||
         std::ranges::any_of(algos_, [&](const AlgoOrder& algo) {
           return algo.is_open() && algo.child.pair == pair;
         });
}

void MatchingEngine::advance_to(Millis market_time) {
  time_ = std::max(time_, market_time);
  post_funding(time_);
}

void MatchingEngine::move(int pair, const Prices& prices) {
  Contract& moved = contract(pair);
  moved.bid = nearest_amount(prices.bid);
  moved.ask = nearest_amount(prices.ask);
  moved.mark = Decimal::from(nearest_amount(prices.mark));
  if (moved.status != SymbolStatus::trading || moved.bid == 0) return;

  if (!prices.is_continuous || !has_nearer_stop(pair)) liquidate_if_due(pair);
  const std::size_t before = events_.size();
  match(pair);
  if (events_.size() > before || prices.is_continuous) liquidate_if_due(pair);
  if (const Position& position = ledger_.position(pair);
      position.is_open() && dice_.strikes(Fault::deleverage)) {
    const Decimal held = size_of(position.amount);
    const Decimal part = dice_.between(0, 2) > 0 ? random_part(moved, held, dice_) : Decimal();
    deleverage(pair, part.is_zero() ? held : part);
  }
}

void MatchingEngine::set_status(int pair, SymbolStatus status) {
  Contract& listed = contract(pair);
  if (std::exchange(listed.status, status) == SymbolStatus::delisted)
    listed.delivery = never_delivered;
  if (status == SymbolStatus::delisted) delist(pair);
}

void MatchingEngine::transfer(const std::string& asset, const Decimal& change) {
  if (asset != margin_asset()) {
    throw InputError("the account's margin is {}, so it holds no {}", margin_asset(),
                     excerpt(asset));
  }
  check_transfer(asset, change,
                 std::max(std::min(valuation().available(), cross_wallet(holdings())), Decimal()));
  ledger_.transfer(change);
}

void MatchingEngine::set_leverage(int pair, std::int64_t leverage) {
  const Position& position = ledger_.position(pair);
  if (leverage < 1 || leverage > contracts_[pair].tiers.front().max_leverage) {
    throw ApiError(-4028, fmt::format("Leverage {} is not valid", leverage));
  }
  const Position changed{.leverage = static_cast<int>(leverage)};
  if (position.isolated && position.is_open() && changed.leverage < position.leverage) {
    throw ApiError(
        -4161, "Leverage reduction is not supported in Isolated Margin Mode with open positions.");
  }
  const Decimal value = exposure(pair);
  if (value > most_value_at(contracts_[pair], changed.leverage)) throw too_large_for_leverage();
  const Decimal more = initial_margin(changed, value) - initial_margin(position, value);
  if (more > Decimal() && more > valuation().available()) {
    throw ApiError(-2028, "Leverage is smaller than permitted: insufficient margin balance.");
  }
  ledger_.set_leverage(pair, changed.leverage);
}

void MatchingEngine::set_isolated(int pair, bool isolated) {
  const Position& position = ledger_.position(pair);
  if (position.isolated == isolated) throw ApiError(-4046, "No need to change margin type.");
  if (position.is_open())
    throw ApiError(-4048, "Margin type cannot be changed if there exists position.");
  if (has_orders(pair))
    throw ApiError(-4047, "Margin type cannot be changed if there exists open orders.");
  ledger_.set_isolated(pair, isolated);
}

Changes MatchingEngine::take_changes() {
  std::erase_if(algos_, std::mem_fn(&AlgoOrder::has_ended));
  for (int pair = 0; std::cmp_less(pair, books_.size()); ++pair) {
    std::erase_if(books_[pair].orders, std::not_fn(&Order::is_open));
    const Position& position = ledger_.position(pair);
    ledger_.reserve(pair, initial_margin(position, exposure(pair) - size_of(position.cost)));
  }
  return {std::exchange(events_, {}), holdings()};
}

// Placing

Decimal MatchingEngine::exposure(int pair, const Order* another) const {
  Decimal after_buys = ledger_.position(pair).cost;
  Decimal after_sales = after_buys;
  const auto count = [&](const Order& order) {
    if (!order.is_open() || order.reduce_only) return;
    const Decimal price = order.type == OrderType::limit
                              ? order.price
                              : taker_price(contracts_[pair], order.side, options_.slippage);
    if (order.side == Side::buy) after_buys += value_of(order.remaining(), price);
    if (order.side == Side::sell) after_sales -= value_of(order.remaining(), price);
  };
  std::ranges::for_each(books_[pair].orders, count);
  if (another != nullptr) count(*another);
  return std::max(size_of(after_buys), size_of(after_sales));
}

void MatchingEngine::check_margin(const Order& order) const {
  const Position& position = ledger_.position(order.pair);
  const Decimal value = exposure(order.pair, &order);
  const Decimal added = value - exposure(order.pair);
  if (added <= Decimal()) return;
  if (value > most_value_at(contracts_[order.pair], position.leverage))
    throw too_large_for_leverage();
  if (initial_margin(position, added) + value_of(added, options_.taker_fee) >
      valuation().available()) {
    throw ApiError(-2019, "Margin is insufficient.");
  }
}

void MatchingEngine::admit(Order& order) const {
  if (order.reduce_only) {
    const Position& position = ledger_.position(order.pair);
    if (!position.is_reduced_by(order.side)) throw ApiError(-2022, "ReduceOnly Order is rejected.");
    order.quantity = std::min(order.quantity, size_of(position.amount));
  }
  check_against_market(contracts_[order.pair], order);
  check_margin(order);
}

std::pair<Order, Order> MatchingEngine::place(Order order) {
  if (order.client_id.empty()) order.client_id = new_client_id();
  if (find_open(order.pair, {.client_id = order.client_id}) != nullptr) {
    throw ApiError(-4116, "ClientOrderId is duplicated.");
  }
  if (std::cmp_greater_equal(books_[order.pair].orders.size(), most_orders_a_symbol)) {
    throw ApiError(-2025, "Reach max open order limit.");
  }
  admit(order);
  if (order.type == OrderType::market && dice_.strikes(Fault::refuse_order))
    throw beyond_price_band();
  Order& placed = accept(std::move(order));
  Order accepted = placed;
  start_working(placed);
  return {std::move(accepted), placed};
}

Order& MatchingEngine::accept(Order order) {
  Book& book = books_[order.pair];
  order.id = ++book.last_order;
  order.created = order.updated = time_;
  return book.orders.emplace_back(std::move(order));
}

// Matching

void MatchingEngine::start_working(Order& order) {
  report(order, ExecutionType::accepted);
  const Contract& traded = contracts_[order.pair];
  const bool at_market = order.type == OrderType::market;
  if (!at_market && traded.overlap(order.side, order.price_level) < 0) {
    if (order.time_in_force == TimeInForce::ioc) end(order, OrderStatus::expired);
    return;
  }
  if (order.origin == Origin::trigger ? dice_.strikes(Fault::stop_expires)
                                      : at_market && dice_.strikes(Fault::no_fill)) {
    end(order, OrderStatus::expired);
    return;
  }
  const bool runs_dry = at_market && dice_.strikes(Fault::expire);
  const Decimal price = taker_price(traded, order.side, at_market ? options_.slippage : 0);
  for (const Decimal& part : taker_parts(traded, order.remaining(), runs_dry, dice_)) {
    fill(order, part, price, false);
  }
  if (runs_dry) end(order, OrderStatus::expired);
}

void MatchingEngine::match(int pair) {
  if (!has_orders(pair)) return;
  const Contract& traded = contracts_[pair];
  bool cancels_one = dice_.strikes(Fault::venue_cancel);
  for (Order& order : books_[pair].orders) {
    if (!order.is_open()) continue;
    if (std::exchange(cancels_one, false)) {
      end(order, OrderStatus::expired);
    } else if (traded.overlap(order.side, order.price_level) > 0) {
      const Decimal quantity = maker_part(traded, order.remaining(), dice_);
      if (!quantity.is_zero()) fill(order, quantity, order.price, true);
    }
  }
  for (AlgoOrder& algo : algos_) {
    if (!algo.is_open() || algo.child.pair != pair) continue;
    if (std::exchange(cancels_one, false)) {
      report(algo, AlgoStatus::expired);
    } else if (is_triggered(algo) && !dice_.strikes(Fault::stop_stalls)) {
      trigger(algo);
    }
  }
}

void MatchingEngine::fill(Order& order, const Decimal& quantity, const Decimal& price, bool maker) {
  const Decimal fee = value_of(quantity * price, maker ? options_.maker_fee : options_.taker_fee);
  book_trade(order, {.price = price, .quantity = quantity, .fee = fee, .maker = maker});
}

void MatchingEngine::book_trade(Order& order, Trade trade) {
  trade.id = ++books_[order.pair].last_trade;
  trade.order = order.id;
  trade.client_id = order.client_id;
  trade.side = order.side;
  trade.reduce_only = order.reduce_only;
  trade.origin = order.origin;
  trade.time = time_;
  ledger_.book(order.pair, trade);
  order.executed += trade.quantity;
  order.executed_value += value_of(trade.quantity, trade.price);
  order.status =
      order.executed == order.quantity ? OrderStatus::filled : OrderStatus::partially_filled;
  report(order, order.is_forced() ? ExecutionType::calculated : ExecutionType::trade,
         std::move(trade));
  fit_exits(order.pair);
}

void MatchingEngine::fit_exits(int pair) {
  const Position& position = ledger_.position(pair);
  for (Order& order : books_[pair].orders) {
    if (!order.is_open() || !order.reduce_only) continue;
    if (!position.is_reduced_by(order.side)) {
      end(order, OrderStatus::expired);
    } else if (order.remaining() > size_of(position.amount)) {
      order.quantity = order.executed + size_of(position.amount);
      report(order, ExecutionType::amendment);
    }
  }
  for (AlgoOrder& algo : algos_) {
    const Order& child = algo.child;
    if (algo.is_open() && child.pair == pair && child.time_in_force == TimeInForce::gte_gtc &&
        !position.is_reduced_by(child.side)) {
      report(algo, AlgoStatus::expired);
    }
  }
}

// Ending

Order MatchingEngine::cancel(int pair, const Reference& reference) {
  Order* order = find_open(pair, reference);
  if (order == nullptr) throw unknown_order();
  if (contracts_[pair].status == SymbolStatus::trading && dice_.strikes(Fault::cancel_race)) {
    fill(*order, order->remaining(), order->price, true);
    throw unknown_order();
  }
  end(*order, OrderStatus::canceled);
  return *order;
}

void MatchingEngine::cancel_all(int pair) {
  for (Order& order : books_[pair].orders) {
    if (order.is_open()) end(order, OrderStatus::canceled);
  }
}

void MatchingEngine::end(Order& order, OrderStatus status) {
  order.status = status;
  report(order, status == OrderStatus::canceled ? ExecutionType::canceled : ExecutionType::expired);
}

void MatchingEngine::report(Order& order, ExecutionType type, std::optional<Trade> trade) {
  order.updated = time_;
  events_.emplace_back(Execution{type, order, std::move(trade)});
  if (order.origin == Origin::trigger && !order.is_open()) finish_parent(order);
}

std::string MatchingEngine::new_client_id() { return fmt::format("sim{:019}", ++last_client_id_); }

Order* MatchingEngine::find_open(int pair, const Reference& reference) {
  std::list<Order>& orders = books_[pair].orders;
  const auto found = std::ranges::find_if(
      orders, [&](const Order& order) { return order.is_open() && reference.names(order); });
  return found == orders.end() ? nullptr : &*found;
}

}  // namespace lockstep::sim::binance::usdm
