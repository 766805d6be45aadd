// Draws a Monte Carlo path: a copy of a job with random prices from its first traded row on. Each
// path is drawn by the thread that will trade it, on the CPU and on the GPU alike.
#pragma once

#include "kernels/loop/philox.hpp"
#include "kernels/model/job.hpp"
#include "strategy/math.hpp"

namespace lockstep {

/// A job's series are its traded pairs, and then those that its strategy watches.
LOCKSTEP_FN const Candle& series_candle(const Job& job, std::size_t row, int series) {
  return series < job.pairs ? job.candles[row * job.pairs + series]
                            : job.others[row * job.paths.others + (series - job.pairs)];
}

/// Whether the series has a new candle in this row. In a gap, a watched pair repeats its latest.
LOCKSTEP_FN bool has_candle(const Job& job, std::size_t row, int series) {
  const Candle& candle = series_candle(job, row, series);
  return exists(candle) && (row == 0 || candle.time != series_candle(job, row - 1, series).time);
}

/// The real close before `row`, or the row's open if the series has had no candle yet.
LOCKSTEP_FN double real_price_before(const Job& job, std::size_t row, int series) {
  const double close = row > 0 ? series_candle(job, row - 1, series).close : 0;
  return close > 0 ? close : series_candle(job, row, series).open;
}

/// The stationary bootstrap of Politis and Romano. Returns which of `count` real rows to use at
/// `step`: usually the one after `before`, and now and then a random one.
LOCKSTEP_FN std::size_t bootstrap_index(const RandomPaths& paths, std::uint32_t path,
                                        std::size_t step, std::size_t before, std::size_t count) {
  const FourWords words = philox({low_word(step), path, 0, 0}, paths.seed);
  if (step == 0 || words.first < paths.restart_below) return high_word(words.second * count);
  return before + 1 == count ? 0 : before + 1;
}

/// Draws one path into memory that the caller provides.
class PathMaker {
 public:
  /// The memory that a path needs, in 8-byte words. It is 0 for a job on the real candles.
  static std::size_t room_for(const Job& job) {
    if (job.paths.model == PathModel::real) return 0;
    const std::size_t pairs = job.pairs;
    return job.rows *
           ((pairs + job.paths.others) * sizeof(Candle) +
            pairs * job.paths.columns * sizeof(double) +
            (job.eligibility == nullptr ? 0 : pairs * sizeof(PairEligibility))) /
           sizeof(double);
  }

  /// `set` counts from the job's first path.
  LOCKSTEP_FN PathMaker(const Job& real, std::size_t set, void* room)
      : real_(real),
        path_(real.paths.first + low_word(set)),
        series_(real.pairs + real.paths.others),
        candles_(static_cast<Candle*>(room)),
        others_(candles_ + real.rows * real.pairs),
        columns_(reinterpret_cast<double*>(others_ + real.rows * real.paths.others)),
        eligibility_(reinterpret_cast<PairEligibility*>(columns_ + real.rows * real.pairs *
                                                                       real.paths.columns)) {}

  LOCKSTEP_FN Job draw() const {
    const std::size_t first = real_.warmup_rows;
    std::size_t index = 0;
    for (std::size_t row = 0; row < real_.rows; ++row) {
      std::size_t source = row;
      if (row < first) {
        for (int series = 0; series < series_; ++series) made(row, series) = real(row, series);
      } else if (real_.paths.model == PathModel::bootstrap) {
        index = bootstrap_index(real_.paths, path_, row - first, index, real_.rows - first);
        source = first + index;
        resample(row, source);
      } else {
        diffuse(row);
      }
      copy_extras(row, source);
    }
    Job job = real_;
    job.candles = candles_;
    job.others = others_;
    job.columns = columns_;
    if (job.eligibility != nullptr) job.eligibility = eligibility_;
    job.details = job.sides = nullptr;
    return job;
  }

 private:
  struct Shock {
    double normal;
    double above;  ///< Uniform numbers that decide the candle's high and its low.
    double below;
  };

  LOCKSTEP_FN const Candle& real(std::size_t row, int series) const {
    return series_candle(real_, row, series);
  }
  LOCKSTEP_FN Candle& made(std::size_t row, int series) const {
    return series < real_.pairs ? candles_[row * real_.pairs + series]
                                : others_[row * real_.paths.others + (series - real_.pairs)];
  }
  LOCKSTEP_FN Millis time_of(std::size_t row) const { return real(row, 0).time; }

  /// The path's price before `row`, or the real one before `source` where it has none yet.
  LOCKSTEP_FN double price_before(std::size_t row, std::size_t source, int series) const {
    if (row > 0 && made(row - 1, series).close > 0) return made(row - 1, series).close;
    return real_price_before(real_, has_candle(real_, row, series) ? row : source, series);
  }

  LOCKSTEP_FN void leave_hole(std::size_t row, int series) const {
    const bool is_watched = series >= real_.pairs;
    const double at_first = is_watched ? undefined : 0;
    const double last = row > 0 ? made(row - 1, series).close : at_first;
    made(row, series) = is_watched && row > 0
                            ? made(row - 1, series)
                            : Candle{time_of(row), undefined, undefined, undefined, last, 0};
  }

  LOCKSTEP_FN void resample(std::size_t row, std::size_t source) const {
    for (int series = 0; series < series_; ++series) {
      if (!has_candle(real_, source, series)) {
        leave_hole(row, series);
        continue;
      }
      const Candle& from = real(source, series);
      const double scale =
          price_before(row, source, series) / real_price_before(real_, source, series);
      made(row, series) = {time_of(row),     from.open * scale,  from.high * scale,
                           from.low * scale, from.close * scale, from.volume};
    }
  }

  /// Draws a candle's random numbers. The normal one is by Marsaglia's polar method, which needs no
  /// sine.
  LOCKSTEP_FN Shock shock(std::size_t row, int series) const {
    for (std::uint32_t attempt = 1;; ++attempt) {
      const FourWords words = philox(
          {low_word(row - real_.warmup_rows), path_, low_word(series), attempt}, real_.paths.seed);
      const double across = 2 * fraction_of(words.first) - 1;
      const double up = 2 * fraction_of(words.second) - 1;
      const double square = across * across + up * up;
      if (square >= 1) continue;
      return {across * square_root(-2 * natural_log(square) / square), fraction_of(words.third),
              fraction_of(words.fourth)};
    }
  }

  LOCKSTEP_FN void diffuse(std::size_t row) const {
    // The row's candles first serve as storage for the shocks. Each series mixes in the shocks of
    // those before it, so the candles are then made from the last to the first.
    for (int series = 0; series < series_; ++series) {
      const Shock drawn = shock(row, series);
      made(row, series) = {0, 0, drawn.above, drawn.below, drawn.normal, 0};
    }
    for (int series = series_ - 1; series >= 0; --series) {
      if (!has_candle(real_, row, series)) {
        leave_hole(row, series);
        continue;
      }
      const double* const motion = real_.paths.motion + series * RandomPaths::motion_width(series_);
      const double deviation = motion[1];
      double mixed = 0;
      for (int other = 0; other <= series; ++other)
        mixed += motion[2 + other] * made(row, other).close;
      const double change = motion[0] + deviation * mixed;

      // The high and the low are the extremes of a Brownian bridge from the open to the close.
      Candle& candle = made(row, series);
      const double spread = 2 * deviation * deviation;
      const double rise = square_root(change * change - spread * natural_log(candle.high));
      const double fall = square_root(change * change - spread * natural_log(candle.low));
      const double open = price_before(row, row, series);
      const double close = open * exponential(change);
      candle = {time_of(row),
                open,
                greater(greater(open, close), open * exponential((change + rise) / 2)),
                lesser(lesser(open, close), open * exponential((change - fall) / 2)),
                close,
                real(row, series).volume};
    }
  }

  LOCKSTEP_FN void copy_extras(std::size_t row, std::size_t source) const {
    const std::size_t pairs = real_.pairs;
    const std::size_t values = pairs * real_.paths.columns;
    for (std::size_t value = 0; value < values; ++value) {
      columns_[row * values + value] = real_.columns[source * values + value];
    }
    for (std::size_t pair = 0; real_.eligibility != nullptr && pair < pairs; ++pair) {
      eligibility_[row * pairs + pair] = real_.eligibility[source * pairs + pair];
    }
  }

  const Job& real_;
  std::uint32_t path_;
  int series_;
  Candle* candles_;
  Candle* others_;
  double* columns_;
  PairEligibility* eligibility_;
};

}  // namespace lockstep
