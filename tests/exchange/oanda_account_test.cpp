#include "base/json.hpp"
#include "data/conversion.hpp"
#include "exchange/venues/oanda/protocol.hpp"
#include "exchange/venues/oanda/trade_ledger.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace lockstep::test {
namespace {

std::string oanda_payload(const std::string& name) {
  return read_file(*outside_data("venues/recorded/oanda-v20/" + name));
}

Decimal exactly(const char* text) { return Decimal::parse(text).value(); }

}  // namespace

TEST_CASE("OANDA's recorded account payloads are understood") {
  if (!outside_data("venues/recorded/oanda-v20")) return;
  const oanda::Snapshot summary =
      oanda::parse_snapshot(oanda_payload("real_2023_account_summary.json"));
  CHECK((summary.currency == "AUD" && summary.balance == exactly("9794.7546") &&
         summary.last == 1024));
  CHECK(oanda::parse_snapshot(oanda_payload("sample_account_summary.json")).currency == "EUR");
  CHECK(oanda::parse_receipt(oanda_payload("sample_order_create.json")).order == 2304);
  CHECK(oanda::parse_receipt(oanda_payload("sample_order_cancel.json")).last == 2308);
  CHECK(oanda::parse_receipt(oanda_payload("sample_trade_dependent_orders.json")).last == 2327);
  const std::string stream = oanda_payload("sample_transactions_stream.jsonl");
  CHECK(oanda::parse_transaction_line(stream.substr(0, stream.find('\n'))) == 2311);
  const auto since =
      oanda::parse_transactions(oanda_payload("sample_transactions_sinceid.json")).transactions;
  REQUIRE(since.size() == 5);
  CHECK((since[1].order == 2307 && since[1].client_id == "myID"));

  // Older fills have one price for all their trades.
  const Json closed{
      {"transactions",
       {parse_json(oanda_payload("sample_position_close.json"))["longOrderFillTransaction"]}},
      {"lastTransactionID", "6391"}};
  const auto parts = oanda::parse_transactions(closed.dump()).transactions.at(0).parts;
  CHECK((parts.at(1).units == exactly("250") && parts.at(1).price == exactly("1.13018")));

  const Json listed = parse_json(oanda_payload("real_2023_instruments.json"));
  for (const Json& instrument : listed["instruments"]) {
    const std::string name = instrument["name"];
    CHECK(oanda::instrument_of(pair_between(name.substr(4), name.substr(0, 3))) == name);
  }
}

TEST_CASE("a real account's log, read in any two stretches, gives its change in balance") {
  if (!outside_data("venues/recorded/oanda-v20")) return;
  const auto log =
      oanda::parse_transactions(oanda_payload("real_2023_transactions.json")).transactions;
  const VenueConfig venue{.pairs = {"USD/JPY", "USD/CHF"}, .timeframe = millis_per_hour};
  const std::size_t cut = GENERATE(range(0, 32));
  std::string bookmark;
  Decimal profit;
  int stops = 0;
  for (const std::size_t end : {cut, log.size()}) {
    oanda::TradeLedger ledger(venue, {});
    ledger.resume(bookmark);
    for (const oanda::TransactionId id : {537, 544, 551}) {
      ledger.orders[id] = {
          .ticket = {id, "ours", id == 551 ? 1 : 0, OrderRole::entry, exactly("30000")},
          .venue_id = id};
    }
    ledger.read({log.begin(), log.begin() + static_cast<std::ptrdiff_t>(end)});
    const ExecutionBatch batch = ledger.take_batch();
    bookmark = batch.bookmark;
    for (const Posting& posting : batch.entries) {
      const auto* const exit = std::get_if<VenueExit>(&posting);
      if (exit == nullptr) continue;
      profit += exit->fill.realized.value();
      stops += exit->by == VenueExit::By::stop ? 1 : 0;
    }
  }
  CHECK(stops == 3);
  CHECK(profit == exactly("1800.8715") - exactly("1752.7304"));
}

}  // namespace lockstep::test
