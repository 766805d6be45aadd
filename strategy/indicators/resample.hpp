#pragma once

#include "strategy/context.hpp"
#include "strategy/indicators/detail/common.hpp"
#include "strategy/session_clock.hpp"

namespace lockstep {

/// Builds the candles of a higher timeframe, aligned to UTC or a session, with weeks from Monday:
///   for (const Candle& closed : four_hours(candle)) trend = average(closed.close);
/// Each long candle comes once, as soon as it is known to have closed. If the data lacks its last
/// part, it comes with the next short candle. The first is left out if it began before the data.
class Resample {
 public:
  /// The long candles that one call has closed. There are two when a gap in the data hides the end
  /// of one, and the short candle after the gap is the last part of another.
  class Closed {
   public:
    LOCKSTEP_FN const Candle* begin() const { return candles_; }
    LOCKSTEP_FN const Candle* end() const { return candles_ + count_; }

   private:
    friend class Resample;
    Candle candles_[2];  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
    int count_ = 0;
  };

  LOCKSTEP_FN explicit Resample(Millis length, const SessionClock& session = {})
      : length_(length > 0 ? length : 1), session_(session) {}

  /// Resamples as pandas does: the long candles are counted from midnight of the first candle's
  /// day, and the first is kept even if it began before the data.
  LOCKSTEP_FN static Resample from_first_day(Millis length) {
    Resample resample(length);
    resample.counts_from_first_day_ = true;
    return resample;
  }

  LOCKSTEP_FN const Closed& operator()(const Context& candle) {
    return add(candle, candle.timeframe(), candle.close_time());
  }

  /// Takes another pair's candle. That pair repeats its candle through a gap, and repeats are
  /// ignored.
  LOCKSTEP_FN const Closed& operator()(const Candle& candle, Millis timeframe) {
    return add(candle, timeframe, candle.time + timeframe);
  }

  /// How many candles of `timeframe` are sure to close `count` long candles.
  template <class Real>
  LOCKSTEP_FN Real warmup(const Real& count, Millis timeframe) const {
    const Millis parts = (length_ + timeframe - 1) / timeframe;
    return (count + 1.0) * static_cast<double>(parts);
  }

 private:
  LOCKSTEP_FN const Closed& add(const Candle& candle, Millis timeframe, Millis close) {
    closed_.count_ = 0;
    if (candle.time < next_ || !is_defined(candle.open)) return closed_;
    if (is_all_of_next_span(candle, close)) {
      closed_.candles_[0] = candle;
      closed_.count_ = 1;
      next_ = candle.time + 1;
      end_ += length_;
      return closed_;
    }
    if (forming_ && candle.time >= end_) finish();
    if (forming_) {
      partial_.high = greater(partial_.high, candle.high);
      partial_.low = lesser(partial_.low, candle.low);
      partial_.close = candle.close;
      partial_.volume += candle.volume;
    } else {
      begin(candle, timeframe);
    }
    next_ = candle.time + 1;
    if (close >= end_) finish();
    return closed_;
  }

  /// This is the usual case for a freqtrade file, which resamples to its own timeframe.
  LOCKSTEP_FN bool is_all_of_next_span(const Candle& candle, Millis close) const {
    return !forming_ && next_ > 0 && candle.time == end_ && close >= end_ + length_ &&
           session_.is_utc();
  }

  LOCKSTEP_FN void begin(const Candle& candle, Millis timeframe) {
    // Daily candles carry their dates already.
    const CandleSpan span =
        counts_from_first_day_
            ? next_span(candle.time)
            : span_holding(candle.time, length_,
                           timeframe < millis_per_day ? session_ : SessionClock());
    partial_ = candle;
    partial_.time = span.time;
    end_ = span.end;
    whole_ = next_ > 0 || counts_from_first_day_ || span.start == candle.time;
    forming_ = true;
  }

  LOCKSTEP_FN CandleSpan next_span(Millis time) const {
    const Millis origin = next_ > 0 ? end_ : start_of(time, millis_per_day);
    const Millis start = time - (time - origin) % length_;
    return {start, start, start + length_};
  }

  LOCKSTEP_FN void finish() {
    if (whole_) closed_.candles_[closed_.count_++] = partial_;
    forming_ = false;
  }

  Millis length_;
  SessionClock session_;
  Millis next_ = 0;
  Millis end_ = 0;
  Candle partial_;
  Closed closed_;
  bool forming_ = false;
  bool whole_ = false;
  bool counts_from_first_day_ = false;
};

}  // namespace lockstep
