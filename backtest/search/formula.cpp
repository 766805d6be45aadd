#include "backtest/search/formula.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <list>

#include <muParser.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "strategy/math.hpp"

namespace lockstep {
namespace {

struct Variable {
  std::function<double(std::span<const double>, const Metrics&)> read;
  bool is_metric = true;
  double value = 0;
};

Variable variable_named(const std::string& name, std::span<const Param> params) {
  if (name == "return_over_drawdown") {
    return {[](auto, const Metrics& metrics) {
      return gain_to_loss_for_ranking(ratio(metrics.total_return, metrics.max_drawdown), metrics);
    }};
  }
  std::vector<std::string> known{"return", "return_over_drawdown"};
  for (const MetricField& field : metric_fields) {
    if (field.name == (name == "return" ? "total_return" : name)) {
      return {[&field](auto, const Metrics& metrics) { return for_ranking(field, metrics); }};
    }
    known.emplace_back(field.name);
  }
  for (std::size_t index = 0; index < params.size(); ++index) {
    if (params[index].name == name) {
      return {[index](std::span<const double> values, const Metrics&) { return values[index]; },
              false};
    }
    known.emplace_back(params[index].name);
  }
  throw InputError("{} is neither a metric nor a parameter; {}", excerpt(name),
                   suggest(name, known));
}

/// muparser would take a lone `=` for an assignment, which always holds.
void refuse_assignment(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at + 1, 1) == "=" &&
        std::string_view("<>=!").find(text[at]) != std::string_view::npos) {
      ++at;
    } else if (text[at] == '=') {
      throw InputError("{} has a lone =; compare with ==, <= or >=", excerpt(text));
    }
  }
}

/// muparser reads `a < b < c` as `(a < b) < c`, which compares 0 or 1 with c.
void refuse_chained_comparison(std::string_view text) {
  std::vector<int> comparisons(1);  // [depth of brackets]
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto is_among = [&](std::string_view letters) {
      return letters.find(text[at]) != std::string_view::npos;
    };
    if (is_among("(")) comparisons.push_back(0);
    if (is_among(")") && comparisons.size() > 1) comparisons.pop_back();
    if (is_among("&|?:,")) comparisons.back() = 0;
    if (!is_among("<>=!")) continue;
    if (++comparisons.back() > 1) {
      throw InputError("{} compares twice in a row; write it like 5 < fast && fast < 10",
                       excerpt(text));
    }
    if (text.substr(at + 1, 1) == "=") ++at;
  }
}

void define_functions(mu::Parser& parser) {
  parser.ClearFun();
  parser.ClearConst();
  parser.DefineOprtChars("%");
  parser.DefinePostfixOprt("%", +[](double value) { return value / 100; });
  parser.DefineFun("abs", +[](double value) { return std::abs(value); });
  parser.DefineFun("sqrt", +[](double value) { return std::sqrt(value); });
  parser.DefineFun("log", +[](double value) { return natural_log(value); });
  parser.DefineFun("exp", +[](double value) { return exponential(value); });
  parser.DefineFun("min", +[](double one, double other) { return std::min(one, other); });
  parser.DefineFun("max", +[](double one, double other) { return std::max(one, other); });
}

}  // namespace

struct Formula::Compiled {
  mu::Parser parser;
  std::list<Variable> variables;  ///< The parser points at their values.
};

Formula::Formula(std::string text, std::span<const Param> params)
    : text_(std::move(text)), compiled_(std::make_shared<Compiled>()) {
  refuse_assignment(text_);
  refuse_chained_comparison(text_);
  if (trim(text_).empty()) throw InputError("the formula is empty");
  if (text_.find("worst(") != std::string::npos || text_.find("median(") != std::string::npos) {
    throw InputError(
        "worst() and median() go around a whole objective, as in worst(sharpe - max_drawdown)");
  }
  mu::Parser& parser = compiled_->parser;
  try {
    // muparser's optimiser would reorder the arithmetic, and so change the last bits.
    parser.EnableOptimizer(false);
    define_functions(parser);
    parser.SetExpr(text_);
    for (const std::string& name : keys_of(parser.GetUsedVar())) {
      parser.DefineVar(name,
                       &compiled_->variables.emplace_back(variable_named(name, params)).value);
    }
    parser.Eval();
  } catch (const mu::ParserError& error) {
    throw InputError(
        "{} cannot be read: {}; the functions are abs, sqrt, log, exp, min and max, and "
        "conditions join with && and ||",
        excerpt(text_), error.GetMsg());
  }
  if (parser.GetNumResults() != 1) {
    throw InputError("{} has a comma; write decimals with a point, and join conditions with &&",
                     excerpt(text_));
  }
}

bool Formula::reads_metrics() const {
  return std::ranges::any_of(compiled_->variables, &Variable::is_metric);
}

double Formula::operator()(std::span<const double> params, const Metrics& metrics) const {
  for (Variable& variable : compiled_->variables) {
    variable.value = variable.read(params, metrics);
    if (!is_defined(variable.value)) return undefined;
  }
  const double value = compiled_->parser.Eval();
  return std::isfinite(value) ? value : undefined;
}

bool Formula::holds(std::span<const double> params, const Metrics& metrics) const {
  return std::abs((*this)(params, metrics)) > 0;
}

}  // namespace lockstep
