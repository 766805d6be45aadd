#include "backtest/search/formula.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <list>
#include <map>

#include <muParser.h>

#include "backtest/param_value.hpp"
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

/// A choice reads as the number that it is named by, which is undefined for any other name.
Variable choice_variable(const Param& param, std::size_t index) {
  std::vector<double> numbers;
  for (const std::string& name : value_names(param))
    numbers.push_back(parse_number(name).value_or(undefined));
  if (std::ranges::none_of(numbers, [](double number) { return is_defined(number); })) {
    throw InputError("{0} is a choice; compare it with a name in quotes, as in {0} == '{1}'",
                     param.name, param.choices[0]);
  }
  return {[index, numbers](std::span<const double> values, const Metrics&) {
            return numbers.at(static_cast<std::size_t>(values[index]));
          },
          false};
}

/// muparser compares only numbers. So each `kind == 'ema'` in `text` becomes a variable, and these
/// are returned by their names.
std::map<std::string, Variable> replace_choice_tests(std::string& text,
                                                     std::span<const Param> params) {
  constexpr std::string_view name_letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  std::map<std::string, Variable> tests;
  for (std::size_t open = 0; (open = text.find_first_of("'\"")) != std::string::npos;) {
    const std::size_t close = text.find(text[open], open + 1);
    const std::string_view before = trim(std::string_view(text).substr(0, open));
    const bool is_equal = before.ends_with("==");
    const bool compares = close != std::string::npos && (is_equal || before.ends_with("!="));
    const std::string_view left = compares ? trim(before.substr(0, before.size() - 2)) : "";
    const std::string_view name = left.substr(left.find_last_not_of(name_letters) + 1);
    const auto param = std::ranges::find(params, name, &Param::name);
    if (param == params.end() || !has_named_values(*param))
      throw InputError("quotes are for the name of a choice, as in kind == 'ema' or kind != 'ema'");
    const double value = value_of_text(*param, text.substr(open + 1, close - open - 1));
    const std::string variable = fmt::format("_choice_{}", tests.size());
    tests[variable] = {[index = param - params.begin(), value, is_equal](
                           std::span<const double> values, const Metrics&) {
                         return (values[index] == value) == is_equal ? 1.0 : 0.0;
                       },
                       false};
    const std::size_t first = name.data() - text.data();
    text.replace(first, close + 1 - first, variable);
  }
  return tests;
}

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
      if (params[index].choices != nullptr) return choice_variable(params[index], index);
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
  parser.DefineConst("true", 1);
  parser.DefineConst("false", 0);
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
  std::string expression = text_;
  const std::map<std::string, Variable> tests = replace_choice_tests(expression, params);
  refuse_assignment(expression);
  refuse_chained_comparison(expression);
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
    parser.SetExpr(expression);
    for (const std::string& name : keys_of(parser.GetUsedVar())) {
      compiled_->variables.push_back(tests.contains(name) ? tests.at(name)
                                                          : variable_named(name, params));
      parser.DefineVar(name, &compiled_->variables.back().value);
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
