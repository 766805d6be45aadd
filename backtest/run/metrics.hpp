#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kernels/model/job.hpp"

namespace lockstep {

class Digest;

/// The figures that sum up one backtest, as docs/fills.md and docs/reports.md define them. A figure
/// that has no value is `undefined`.
struct Metrics {
  double trades;
  double final_equity;
  double total_return;
  double max_drawdown;
  double sharpe;
  double sortino;
  double win_rate;
  double profit_factor;
  double fees;
  double skipped_entries;
  double cagr;
  double calmar;
  double expectancy;

  /// Whether equity has reached zero.
  bool is_ruined() const { return max_drawdown >= 1; }
};

enum class Unit : std::uint8_t { count, money, fraction, ratio, seconds };

struct MetricField {
  std::string_view name;
  double Metrics::* value;
  Unit unit;
  bool lower_is_better = false;
};

/// The names in JSON and CSV, in the order of the columns.
inline constexpr std::array metric_fields{
    MetricField{"trades", &Metrics::trades, Unit::count},
    MetricField{"final_equity", &Metrics::final_equity, Unit::money},
    MetricField{"total_return", &Metrics::total_return, Unit::fraction},
    MetricField{"max_drawdown", &Metrics::max_drawdown, Unit::fraction, true},
    MetricField{"sharpe", &Metrics::sharpe, Unit::ratio},
    MetricField{"sortino", &Metrics::sortino, Unit::ratio},
    MetricField{"win_rate", &Metrics::win_rate, Unit::fraction},
    MetricField{"profit_factor", &Metrics::profit_factor, Unit::ratio},
    MetricField{"fees", &Metrics::fees, Unit::money, true},
    MetricField{"skipped_entries", &Metrics::skipped_entries, Unit::count, true},
    MetricField{"cagr", &Metrics::cagr, Unit::fraction},
    MetricField{"calmar", &Metrics::calmar, Unit::ratio},
    MetricField{"expectancy", &Metrics::expectancy, Unit::money}};

const MetricField& metric_named(std::string_view name);

/// Divides. The result is undefined unless the denominator is positive and the quotient finite.
double ratio(double numerator, double denominator);

/// Returns the value by which a ratio of gain to loss is ranked. The ratio is undefined for a set
/// that gained and never lost, so such a set gets a huge value that grows with its return.
double gain_to_loss_for_ranking(double value, const Metrics& metrics);
/// Returns the metric's value, passed through gain_to_loss_for_ranking() if it is such a ratio.
double for_ranking(const MetricField& field, const Metrics& metrics);

constexpr double seconds_of(Millis length) {
  return static_cast<double>(length) / millis_per_second;
}

/// The starting cash and the span of time of a run, which turn its Summary into Metrics.
struct Extent {
  double cash = 0;
  Millis length = 0;
  Millis calendar_days = 0;

  /// `job` must trade at least one row.
  static Extent of(const Job& job);
  /// `first` and `last` are the opens of the first and the last traded row.
  static Extent between(double cash, Millis first, Millis last, Millis timeframe);
  Extent operator+(const Extent& later) const {
    return {later.cash, length + later.length, calendar_days + later.calendar_days};
  }
  /// The traded days in a year, which are fewer than 365.25 for a market that closes.
  double days_a_year(double traded_days) const;
};

/// Joins the summaries of two runs that each began with `cash`. Their returns compound, and the
/// drawdown is the deeper of the two.
Summary chained(const Summary& earlier, const Summary& later, double cash);

Metrics derive_metrics(const Summary& summary, const Extent& extent);
inline Metrics derive_metrics(const Summary& summary, const Job& job) {
  return derive_metrics(summary, Extent::of(job));
}

void add_to(Digest& digest, const Metrics& metrics);

}  // namespace lockstep
