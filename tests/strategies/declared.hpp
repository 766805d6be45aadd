// Declares all that a translated freqtrade strategy does: its candles, and parameters of every kind
// in groups. Its stake tells which choice and which switch it was given.
#include "strategy/strategy.hpp"

using namespace lockstep;

template <class Real>
struct Declared {
  static constexpr const char* name = "Declared";
  static constexpr std::array notes{"its stop moves at the close"};
  static constexpr CandleRequirements requirements{.timeframe = 4 * millis_per_hour,
                                                   .takes_finer_candles = true,
                                                   .fills_gaps = true,
                                                   .quote = "USDT",
                                                   .notes = notes};
  static constexpr auto sizes = choice_names("small", "medium", "large");
  static constexpr auto levels = choice_names("20", "-100", "0.5");

  static constexpr Param extra(const Param& param, const char* group) {
    return param.in_group(group).searched_on_request();
  }
  static constexpr std::array params{
      choice_param("size", "small", sizes).in_group("buy"),
      choice_param("level", "-100", levels).in_group("buy"),
      bool_param("doubles", false).in_group("buy"),
      int_param("period", 9, 2, 50).in_group("buy").searched_within(2, 4),
      float_param("gain", 0.02, 0, 1).in_group("sell").searched_within(0.07, 0.095, 2),
      extra(int_param("unsearched", 3, 0, 9), "sell"),
      int_param("pinned", 5, 5, 5).in_group("sell"),
      extra(float_param("stoploss", -0.1, -1, 0), "stoploss").searched_within(-0.35, -0.02, 3),
      extra(int_param("roi_minutes_0", 0, 0, 9000), "roi").searched_within(0, 0),
      extra(float_param("roi_0", 0.3, 0, 9), "roi").searched_within(0.1, 0.5, 3),
      extra(int_param("roi_minutes_1", 600, 0, 9000), "roi").searched_within(100, 900),
      extra(float_param("roi_1", 0.2, 0, 9), "roi").searched_within(0, 0.1, 3),
      extra(int_param("roi_minutes_2", 600, 0, 9000), "roi").searched_within(100, 900),
      extra(float_param("roi_2", 0.1, 0, 9), "roi").searched_within(0, 0),
      extra(bool_param("trailing_stop", false), "trailing").searched_within(1, 1),
      extra(float_param("trailing_stop_positive", 0, 0, 1), "trailing")
          .searched_within(0.01, 0.3, 3),
      extra(float_param("trailing_stop_positive_offset", 0, 0, 1), "trailing")
          .searched_within(0.01, 0.3, 3),
      extra(bool_param("trailing_only_offset_is_reached", false), "trailing")
          .searched_within(0, 1)};

  Real stake;
  Real scale;
  Real gain;
  Sma<double> shared;
  Sma<Real> own;

  LOCKSTEP_FN Declared(Setup<Real>& setup, Real size, Real /*level*/, Real doubles, Real period,
                       Real least_gain, Real, Real, Real, Real, Real, Real, Real, Real, Real, Real,
                       Real, Real, Real)
      : stake(select(size == sizes["small"], Real(not_asked), 100.0 * (size + 1.0))),
        scale(select(doubles > 0.0, Real(2.0), Real(not_asked))),
        gain(least_gain),
        shared(setup.template make_shared<Sma<double>>(21.0)),
        own(setup.template make<Sma<Real>>(period)) {}

  LOCKSTEP_FN Real warmup() const { return greater(own.warmup(), Real(shared.warmup())); }

  LOCKSTEP_FN void on_candle(const Candle& candle, const Position<Real>& /*position*/,
                             Orders<Real>& orders) {
    const double slow = shared(candle.close);
    const Real fast = own(candle.close);
    orders.enter_long(fast > slow);
    orders.exit(fast < slow || orders.profit_at(candle.close) > gain);
    orders.stake(stake);
    orders.scale(scale);
  }
};

LOCKSTEP_STRATEGY(Declared);
