#include "backtest/search/objective.hpp"

#include <algorithm>

#include "backtest/validation/statistics/statistics.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

/// Whether all of `text` is one call of `function`.
bool is_call(std::string_view text, std::string_view function) {
  if (!text.starts_with(function) || !trim(text.substr(function.size())).starts_with('('))
    return false;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) return at + 1 == text.size();
  }
  return false;
}

std::string formula_in(std::string_view text) {
  if (is_call(text, "worst") || is_call(text, "median")) {
    text.remove_prefix(text.find('(') + 1);
    text.remove_suffix(1);
  }
  return std::string(trim(text));
}

}  // namespace

Objective::Objective(std::string_view text, std::span<const Param> params)
    : name_(trim(text)),
      across_(is_call(name_, "worst") ? Across::worst : Across::nothing),
      formula_(formula_in(name_), params) {
  if (is_call(name_, "median")) across_ = Across::median;
  const auto* const field = std::ranges::find(metric_fields, formula_.text(), &MetricField::name);
  if (field != metric_fields.end() && field->lower_is_better) sign_ = -1;
}

double Objective::score(std::span<const double> params, const Metrics& whole,
                        std::span<const Metrics> folds) const {
  if (whole.is_ruined() || std::ranges::any_of(folds, &Metrics::is_ruined)) return undefined;
  if (!needs_folds()) return sign_ * formula_(params, whole);
  std::vector<double> scores;
  for (const Metrics& fold : folds) {
    scores.push_back(sign_ * formula_(params, fold));
    if (!is_defined(scores.back())) return undefined;
  }
  return percentile(scores, across_ == Across::worst ? 0 : 0.5);
}

std::vector<std::string> split_objectives(std::string_view text) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text) {
    if (letter == '(') ++depth;
    if (letter == ')') --depth;
    if (letter == ',' && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

}  // namespace lockstep
