#include "exchange/venues/binance/usdm/books.hpp"

#include <algorithm>

#include "exchange/venues/binance/payload.hpp"

namespace lockstep::binance::usdm {
namespace {

json quantities_to_json(const std::map<std::int64_t, Decimal>& by_id) {
  json rows = json::array();
  for (const auto& [id, quantity] : by_id) rows.push_back({id, quantity.text()});
  return rows;
}

std::map<std::int64_t, Decimal> quantities_from_json(const json& rows) {
  std::map<std::int64_t, Decimal> by_id;
  for (const json& row : rows) by_id[id_of(row.at(0))] = signed_amount(row.at(1));
  return by_id;
}

json late_fill_to_json(const PairBook::LateFill& late) {
  const AccountTrade& trade = late.trade;
  return {{"trade", trade.id},
          {"order", trade.order},
          {"time", trade.time},
          {"buys", trade.buys},
          {"quantity", trade.quantity.text()},
          {"price", trade.price.text()},
          {"fee", trade.fee.text()},
          {"fee_asset", trade.fee_asset},
          {"opened", late.opened.text()},
          {"name", late.name},
          {"stop", late.stop.text()}};
}

PairBook::LateFill late_fill_from_json(const json& saved) {
  const TradeReport report{.id = id_of(saved.at("trade")),
                           .time = time_of(saved.at("time")),
                           .quantity = signed_amount(saved.at("quantity")),
                           .price = signed_amount(saved.at("price")),
                           .fee = signed_amount(saved.at("fee")),
                           .fee_asset = text_of(saved.at("fee_asset"))};
  return {{report, id_of(saved.at("order")), saved.at("buys").get<bool>()},
          signed_amount(saved.at("opened")),
          text_of(saved.at("name")),
          signed_amount(saved.at("stop"))};
}

json book_to_json(const PairBook& book) {
  json late_fills = json::array();
  for (const PairBook::LateFill& late : book.late_fills)
    late_fills.push_back(late_fill_to_json(late));
  json holdings = json::array();
  for (const PairBook::Holding& holding : book.holdings)
    holdings.push_back({holding.from, holding.to ? json(*holding.to) : json()});
  return {{"trade", book.cursor.value()},
          {"held", book.held.text()},
          {"foreign", book.foreign.text()},
          {"ahead", quantities_to_json(book.ahead)},
          {"skipped_fills", quantities_to_json(book.skipped_fills)},
          {"holdings", holdings},
          {"stop", book.last_stop},
          {"changed_at", book.changed_at},
          {"late_fills", late_fills}};
}

PairBook book_from_json(const json& saved) {
  PairBook book{.cursor = saved.at("trade").get<std::int64_t>(),
                .held = signed_amount(saved.at("held")),
                .foreign = signed_amount(saved.at("foreign")),
                .last_stop = saved.at("stop").get<std::int64_t>(),
                .changed_at = saved.value("changed_at", Millis{0})};
  for (const json& late : saved.value("late_fills", json::array()))
    book.late_fills.push_back(late_fill_from_json(late));
  book.ahead = quantities_from_json(saved.at("ahead"));
  book.skipped_fills = quantities_from_json(saved.value("skipped_fills", json::array()));
  for (const json& holding : saved.at("holdings")) {
    book.holdings.push_back({time_of(holding.at(0))});
    if (!holding.at(1).is_null()) book.holdings.back().to = time_of(holding.at(1));
  }
  return book;
}

}  // namespace

Decimal PairBook::skipped_of(std::int64_t order) const {
  const auto found = skipped_fills.find(order);
  return found == skipped_fills.end() ? Decimal() : found->second;
}

Decimal PairBook::held_at_cursor() const {
  Decimal then = held;
  for (const auto& [id, quantity] : ahead) then -= quantity;
  return then;
}

void PairBook::change_held(const Decimal& change, Millis time) {
  if (held.is_zero() || holdings.empty()) holdings.push_back({time});
  held += change;
  changed_at = std::max(changed_at, time);
  holdings.back().from = std::min(holdings.back().from, time);
  if (held.is_zero()) holdings.back().to = time;
}

void Books::resume(const RecoveryState& journalled, std::vector<std::string> traded) {
  traded_ = std::move(traded);
  if (!journalled.bookmark.empty()) {
    const json saved = json::parse(journalled.bookmark);
    paid_until = saved.at("paid_until").get<Millis>();
    paid = saved.at("paid").get<std::map<std::string, Millis>>();
    for (const auto& [symbol, book] : saved.at("symbols").items())
      symbols_[symbol] = book_from_json(book);
  }
  for (int pair = 0; pair < count(); ++pair) {
    PairBook& book = symbols_[traded_[pair]];
    const auto position = journalled.held.find(pair);
    const Decimal size = position == journalled.held.end() ? Decimal() : position->second;
    if (size >= size_of(book.held)) continue;
    const Decimal given_up = book.held - (book.held < Decimal() ? Decimal() - size : size);
    book.foreign += given_up;
    book.change_held(Decimal() - given_up, book.holdings.empty() ? 0 : book.holdings.back().from);
  }
}

std::string Books::bookmark() const {
  json books = json::object();
  for (const auto& [symbol, book] : symbols_) {
    if (book.cursor) books[symbol] = book_to_json(book);
  }
  return json{{"symbols", books}, {"paid_until", paid_until}, {"paid", paid}}.dump();
}

std::optional<int> Books::pair_of(const std::string& symbol) const {
  const auto found = std::ranges::find(traded_, symbol);
  if (found == traded_.end()) return std::nullopt;
  return static_cast<int>(found - traded_.begin());
}

}  // namespace lockstep::binance::usdm
