#pragma once

#include <memory>
#include <span>
#include <string>

#include "backtest/run/metrics.hpp"
#include "strategy/param.hpp"

namespace lockstep {

/// A user's expression over a trial's parameters and metrics. One thread at a time may use it.
class Formula {
 public:
  /// Throws an InputError that says what is wrong with the text.
  Formula(std::string text, std::span<const Param> params);

  const std::string& text() const { return text_; }
  bool reads_metrics() const;

  /// The result is undefined unless every variable is defined and the value is finite.
  double operator()(std::span<const double> params, const Metrics& metrics) const;
  bool holds(std::span<const double> params, const Metrics& metrics = {}) const;

 private:
  struct Compiled;

  std::string text_;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace lockstep
