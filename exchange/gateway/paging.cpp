#include "exchange/gateway/paging.hpp"

namespace lockstep::gateway {

Task<std::vector<Candle>> fetch_pages(Millis from, Millis to, Millis timeframe,
                                      std::function<Task<Page>(Millis from)> fetch) {
  std::vector<Candle> all;
  while (from < to) {
    const Page page = co_await fetch(from);
    for (const Candle& candle : page.candles) {
      if (candle.time >= from && candle.time < to) all.push_back(candle);
    }
    if (page.is_last || page.candles.empty() || page.candles.back().time + timeframe <= from) break;
    from = page.candles.back().time + timeframe;
  }
  co_return all;
}

std::vector<std::vector<std::string>> in_batches(const std::vector<std::string>& names,
                                                 std::size_t size) {
  std::vector<std::vector<std::string>> batches;
  for (const std::string& name : names) {
    if (batches.empty() || batches.back().size() == size) batches.emplace_back();
    batches.back().push_back(name);
  }
  return batches;
}

}  // namespace lockstep::gateway
