#include "replay.hpp"

#include "backtest/report/csv.hpp"
#include "backtest/report/html/chart_data.hpp"

namespace lockstep {

nb::tuple Replay::curves() const {
  const Market& market = experiment->market();
  const Analysis analysis = without_gil([&] {
    return Analysis(experiment->trading().strategy, market, experiment->job(), {}, true);
  });
  const std::vector<std::string> header = traces_header(analysis.strategy);
  const std::size_t count = analysis.strategy.traces.size();
  nb::list traces;
  for (std::size_t trace = 0; trace < count; ++trace) {
    traces.append(nb::make_tuple(text_of(header[header.size() - count + trace]),
                                 follows_price(analysis, trace)));
  }
  const nb::bytes candles(&analysis.candle(0, 0),
                          analysis.rows() * market.pairs().size() * sizeof(Candle));
  return nb::make_tuple(candles, traces, bytes_of(analysis.curves.traces), bytes_of(analysis.falls),
                        bytes_of(analysis.held.equity));
}

nb::tuple Replay::fan() const {
  const Fan drawn =
      without_gil([&] { return Fan(experiment->context(), experiment->rows(), settings); });
  std::vector<Millis> times;
  times.reserve(drawn.rows.size());
  for (const std::size_t row : drawn.rows) times.push_back(experiment->market().time(row));
  nb::dict bands;
  for (std::size_t band = 0; band < drawn.bands.size(); ++band)
    bands[nb::int_(reported_percentiles.at(band))] = bytes_of(drawn.bands.at(band));
  return nb::make_tuple(drawn.paths, bytes_of(times), bands, bytes_of(drawn.real));
}

}  // namespace lockstep
