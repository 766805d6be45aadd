#include "cli/experiment.hpp"

#include <spdlog/spdlog.h>

#include "backtest/backtest.hpp"
#include "backtest/output.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace lockstep {

Experiment::Experiment(const DataFlags& data, const TradingFlags& trading)
    : Experiment(data.load(), data.from, trading) {}

Experiment::Experiment(Dataset dataset, std::optional<Millis> from, TradingFlags trading)
    : trading_(std::move(trading)),
      timeframe_(dataset.timeframe),
      market_(std::move(dataset.series)),
      first_row_(market_.row_from(from.value_or(0))),
      has_from_(from.has_value()) {
  check_terms(trading_.terms);
}

void Experiment::check_warmup(std::size_t needed) const {
  for (std::size_t pair = 0; pair < market_.pairs().size(); ++pair) {
    std::size_t earlier = 0;
    std::size_t all = 0;
    for (std::size_t row = 0; row < market_.rows() && all <= needed; ++row) {
      if (!exists(market_.row(row)[pair])) continue;
      ++all;
      if (row < first_row_) ++earlier;
    }
    if (all <= needed) {
      spdlog::warn("{} has {} candles, and the strategy needs {} to warm up", market_.pairs()[pair],
                   all, needed);
    } else if (has_from_ && earlier < needed) {
      spdlog::warn("{} has {} candles before --from, and the strategy needs {} to warm up",
                   market_.pairs()[pair], earlier, needed);
    }
  }
}

Json Experiment::json(const Backend& backend) const {
  return {{"strategy", trading_.strategy.module->name},
          {"pairs", market_.pairs()},
          {"timeframe", format_duration(timeframe_)},
          {"first", format_time(market_.time(first_row_))},
          {"last", format_time(market_.time(market_.rows() - 1))},
          {"candles", traded_candles(job())},
          {"terms", terms_json(trading_.terms)},
          {"backend", backend_json(backend)}};
}

std::string Experiment::describe(const Backend& backend, const Json& params) const {
  return fmt::format(
      "Strategy  {} {}\nData      {} {}: {} candles from {} to {}\nTerms     {}\nBack end  {}\n",
      trading_.strategy.module->name, describe_params(params), join(market_.pairs()),
      format_duration(timeframe_), traded_candles(job()), format_time(market_.time(first_row_)),
      format_time(market_.time(market_.rows() - 1)), describe_terms(trading_.terms),
      describe_backend(backend_json(backend)));
}

}  // namespace lockstep
