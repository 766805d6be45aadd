#include "exchange/venues/binance/usdm/payment_reader.hpp"

#include <algorithm>
#include <tuple>

#include "base/time/time.hpp"

namespace lockstep::binance::usdm {
namespace {

/// Binance may charge a position that was opened up to a minute after the settlement's time.
constexpr Millis settlement_leeway = millis_per_minute;

/// A settlement is announced once for each position, and a reading weighs 30. So only the first few
/// readings follow at once.
constexpr int prompt_readings = 3;
constexpr Millis between_readings = 2 * millis_per_second;

bool was_held(const PairBook& book, Millis time) {
  return std::ranges::any_of(book.holdings, [&](const PairBook::Holding& holding) {
    return time >= holding.from - settlement_leeway &&
           (!holding.to || time <= *holding.to + settlement_leeway);
  });
}

/// Whether the row is of a trade that the open position has yet to be told of.
bool is_unbooked(const PairBook& book, const IncomeRow& row) {
  if (row.of_trade == IncomeRow::OfTrade::none || book.held.is_zero()) return false;
  return row.trade == 0 ? row.time > book.changed_at
                        : row.trade > book.cursor && !book.ahead.contains(row.trade);
}

}  // namespace

void PaymentReader::expect(Millis announced_at) {
  if (const Millis minute = announced_at / millis_per_minute; minute > settlement_) {
    settlement_ = minute;
    readings_ = 0;
    paused_until_ = 0;
  }
  want();
  read_again_at_ = link_.now() + link_.lag();
}

void PaymentReader::pump() {
  if (read_again_at_ && link_.now() >= *read_again_at_) {
    read_again_at_.reset();
    want();
  }
  if (is_current() || !reading_.is_due(link_.now()) || link_.now() < paused_until_) return;
  Millis first_trade = end_of_time;
  Millis latest_trade = 0;
  for (int pair = 0; pair < link_.books.count(); ++pair) {
    // The trades tell whose each payment is, but one unreadable pair must not hold up the others.
    if (!trades_.is_current(pair) && trades_.trouble(pair).empty()) return;
    for (const PairBook::Holding& holding : link_.books[pair].holdings) {
      first_trade = std::min(first_trade, holding.from);
      latest_trade = std::max(latest_trade, holding.to.value_or(holding.from));
    }
  }
  if (first_trade == end_of_time) {
    done_ = wanted_;
    return;
  }
  read(next_page_.value_or(std::max(link_.books.paid_until, first_trade - settlement_leeway)),
       latest_trade);
}

void PaymentReader::read(Millis from, Millis latest_trade) {
  constexpr Millis longest_window = 7 * 24 * millis_per_hour - 1;
  const auto to =
      from + longest_window < latest_trade ? std::optional(from + longest_window) : std::nullopt;
  reading_.begin();
  const auto take = [this, from, to, latest_trade, wanted = wanted_](const Answer& answer) {
    if (answer.kind != Answer::Kind::done) {
      trouble_ = "the account's income cannot be read: " + answer.cause;
      reading_.fail(link_.now());
      return;
    }
    std::vector<IncomeRow> rows = parse_income(answer.body);
    std::ranges::sort(rows, {}, [](const IncomeRow& row) { return std::tie(row.time, row.id); });
    reading_.succeed();
    book(rows);
    const Millis latest = rows.empty() ? from : rows.back().time;
    // A full page may end amid the rows of one millisecond.
    next_page_ = rows.size() >= rows_a_page ? std::max(latest, from + 1) : to;
    if (next_page_) return;
    done_ = wanted;
    if (++readings_ >= prompt_readings) paused_until_ = link_.now() + between_readings;
    move_on(std::max(latest, latest_trade));
  };
  link_.requests.call({AccountRequests::income(from, to), Urgency::query, take});
}

void PaymentReader::book(const std::vector<IncomeRow>& rows) {
  std::vector<Posting> payments;
  for (const IncomeRow& row : rows) {
    const auto pair = link_.books.pair_of(row.symbol);
    if (!pair || row.asset != link_.currency) continue;
    if (trades_.is_closed(*pair) && is_unbooked(link_.books[*pair], row))
      unbooked_trades_[*pair].emplace(row.id, row);
    if (!row.cause || row.time < link_.books.paid_until ||
        !was_held(link_.books[*pair], row.time) ||
        !link_.books.paid.emplace(row.id, row.time).second) {
      continue;
    }
    // Binance dates funding some seconds after its settlement.
    const Millis late = row.cause == Payment::For::funding ? row.time % millis_per_minute : 0;
    payments.emplace_back(Payment{*pair, row.time - late, row.amount, row.id, *row.cause});
    link_.note_booked(row.amount);
  }
  if (payments.empty()) return;
  read_again_at_.reset();
  link_.post(std::move(payments));
}

std::vector<IncomeRow> PaymentReader::unbooked_trades(int pair) {
  std::vector<IncomeRow> rows;
  for (const auto& [id, row] : unbooked_trades_[pair]) {
    if (is_unbooked(link_.books[pair], row)) rows.push_back(row);
  }
  return rows;
}

/// A row may be listed after later ones, so the last hours are always read again.
void PaymentReader::move_on(Millis latest) {
  constexpr Millis overlap = 6 * millis_per_hour;
  Books& books = link_.books;
  for (int pair = 0; pair < books.count(); ++pair) {
    // Rows that trades have yet to explain must be read again, also after a restart.
    if (!trades_.trouble(pair).empty() || (trades_.is_closed(pair) && !books[pair].held.is_zero()))
      return;
  }
  books.paid_until = std::max(books.paid_until, latest - overlap);
  std::erase_if(books.paid, [&](const auto& entry) { return entry.second < books.paid_until; });
  for (int pair = 0; pair < books.count(); ++pair) {
    std::erase_if(books[pair].holdings, [&](const PairBook::Holding& holding) {
      return holding.to && *holding.to + settlement_leeway < books.paid_until;
    });
  }
}

}  // namespace lockstep::binance::usdm
