#include "backtest/market/cost_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>

#include "backtest/json_file.hpp"
#include "backtest/settings.hpp"
#include "backtest/validation/statistics/statistics.hpp"
#include "base/json_members.hpp"

namespace lockstep {

BOOST_DESCRIBE_STRUCT(Estimate, (), (value, error, samples))

namespace {

constexpr int latest_cost_format = 2;

struct Cost {
  const char* name;
  Estimate MeasuredCosts::* estimate;
  double AccountSettings::* term;
};

constexpr std::array costs{
    Cost{"slippage", &MeasuredCosts::slippage, &AccountSettings::slippage},
    Cost{"spread", &MeasuredCosts::spread, &AccountSettings::spread},
    Cost{"maker_fee", &MeasuredCosts::maker_fee, &AccountSettings::maker_fee},
    Cost{"taker_fee", &MeasuredCosts::taker_fee, &AccountSettings::taker_fee},
    Cost{"stop_slippage", &MeasuredCosts::stop_slippage, &AccountSettings::stop_slippage}};

/// Rounds to a millionth of a basis point, so that a fee of 0.001 is written as 0.001.
double tidy(double fraction) { return std::round(fraction * 1e10) / 1e10 + 0.0; }

/// Reads the slippage of stops from a file of format 1. That format has it only under `estimates`,
/// and with half the spread subtracted.
MeasuredCosts stop_estimate_in(const Json& file) {
  const auto figure = [&](const char* path) {
    const Json::json_pointer place(path);
    return file.contains(place) && file.at(place).is_number() ? file.at(place).get<double>() : 0;
  };
  if (figure("/estimates/stop_slippage/samples") < Estimate::fewest_samples) return {};
  const double value =
      figure("/estimates/stop_slippage/value") + figure("/estimates/spread/value") / 2;
  return {.stop_slippage = {.value = tidy(value), .samples = Estimate::fewest_samples}};
}

}  // namespace

Json costs_json(const AccountSettings& terms) {
  Json json;
  for (const Cost& cost : costs) json[cost.name] = terms.*cost.term;
  json["stop_slippage"] = terms.slippage_of_stops();
  return json;
}

Estimate Estimate::of(std::vector<double> values) {
  std::erase_if(values, [](double one) { return !std::isfinite(one); });
  if (values.empty()) return {};
  Estimate estimate{.value = tidy(mean_of(values)), .samples = values.size()};
  const auto count = static_cast<double>(values.size());
  if (count > 1) {
    estimate.error = tidy(quantile(boost::math::students_t(count - 1), 0.975) *
                          std::sqrt(variance_of(values) / count));
  }
  return estimate;
}

AccountSettings MeasuredCosts::applied_to(AccountSettings terms) const {
  for (const Cost& cost : costs) {
    const Estimate& estimate = this->*cost.estimate;
    const Param range = account_option(cost.name).range;
    if (estimate.is_usable()) terms.*cost.term = std::clamp(estimate.value, range.min, range.max);
  }
  return terms;
}

Json MeasuredCosts::json() const {
  Json file{{"format", latest_cost_format}, {"costs", Json::object()}};
  const AccountSettings terms = applied_to({});
  for (const Cost& cost : costs) {
    if ((this->*cost.estimate).is_usable()) file["costs"][cost.name] = terms.*cost.term;
    file["estimates"][cost.name] = members_json(this->*cost.estimate);
  }
  return file;
}

void read_cost_file(const std::filesystem::path& file, AccountSettings& terms) {
  const JsonFileKind kind{
      "cost file", "costs", R"("slippage": 0.0012)", {"estimates"}, latest_cost_format};
  read_json_file(
      file, kind,
      [&](const Json& json) {
        if (json.at("costs").empty()) throw InputError("it has no cost");
        if (json.value("format", 1) == 1) terms = stop_estimate_in(json).applied_to(terms);
      },
      [&](const std::string& name, const Json& value) {
        const auto* const cost = std::ranges::find(costs, name, &Cost::name);
        if (cost == costs.end()) {
          throw InputError(
              "{} is not a cost; write slippage, stop_slippage, spread, maker_fee or taker_fee",
              excerpt(name));
        }
        terms.*cost->term = value_of_json(account_option(cost->name).range, value);
      });
}

}  // namespace lockstep
