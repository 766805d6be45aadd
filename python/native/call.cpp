#include "call.hpp"

#include <algorithm>

#include <nanobind/stl/string.h>

#include "backtest/param_value.hpp"
#include "base/option_name.hpp"
#include "base/system/child_process.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

std::string string_of(nb::handle object) {
  const auto bytes = nb::cast<nb::bytes>(object);
  return {bytes.c_str(), bytes.size()};
}

void set_option(const Option& option, const std::vector<std::string>& values) {
  if (values.size() > 1 && !option.repeatable)
    throw InputError("{} takes one value, and not {}", spell_option(option.name), values.size());
  for (const std::string& value : values) {
    if (option.toggle == nullptr) {
      option.take(value);
    } else if (value == "true" || value == "1") {
      *option.toggle = true;
    } else if (value == "false" || value == "0") {
      *option.toggle = false;
    } else {
      throw InputError("{} must be True or False", spell_option(option.name));
    }
  }
}

/// As in Python, True is 1 and False is 0 for a parameter that is a number. For a choice they are
/// names, which may stand anywhere in its list.
std::string with_bools_as_numbers(const std::string& assignment, const StrategyModule& strategy) {
  const std::size_t equals = assignment.find('=');
  const auto is_that_number = [&](const Param& param) {
    return !has_named_values(param) && assignment.substr(0, equals) == param.name;
  };
  if (equals == std::string::npos || std::ranges::none_of(strategy.params, is_that_number))
    return assignment;
  std::vector<std::string> values;
  for (std::string_view value : split(std::string_view(assignment).substr(equals + 1), ',')) {
    if (value == "True" || value == "False") value = value == "True" ? "1" : "0";
    values.emplace_back(value);
  }
  return assignment.substr(0, equals + 1) + join(values, ",");
}

}  // namespace

std::string keyword_for(std::string_view option) {
  if (option == "from") return "start";
  return std::string(option == "to" ? "end" : option);
}

std::string quoted_keyword(std::string_view option) {
  // Users set parameters with a dict that they pass as `params`.
  return fmt::format("`{}`", option == "set" ? "params" : keyword_for(option));
}

Call::Call(const nb::dict& keywords, const nb::list& files, const nb::dict& tables,
           nb::callable other_tables)
    : other_tables_(std::move(other_tables)) {
  for (const auto [keyword, values] : keywords) {
    for (const nb::handle value : values)
      keywords_[nb::cast<std::string>(keyword)].push_back(string_of(value));
  }
  for (const nb::handle file : files) files_.emplace_back(string_of(file));
  for (const auto [pair, table] : tables)
    frames_.push_back({nb::cast<std::string>(pair), table_of(table)});
}

RunHooks Call::hooks(RemoteEvaluator remote) const {
  return {[token = stop_.get_token()] { return token; }, std::move(remote)};
}

std::vector<std::string> Call::apply_to(const OptionTable& table,
                                        const StrategyChoice* strategy) const {
  std::vector<std::string> given;
  for (const Option& option : table.options()) {
    if (const auto found = keywords_.find(keyword_for(option.name)); found != keywords_.end()) {
      std::vector<std::string> values = found->second;
      if (strategy != nullptr &&
          (option.name == "set" || option.name == "grid" || option.name == "space")) {
        for (std::string& text : values) text = with_bools_as_numbers(text, *strategy->module);
      }
      set_option(option, values);
      given.push_back(option.name);
    } else if (option.required) {
      throw InputError("{} is required", spell_option(option.name));
    } else if (!option.environment.empty()) {
      const std::string value = environment_variable(option.environment.c_str());
      if (!value.empty()) option.take(value);
    }
  }
  return given;
}

void Call::hand_over(CandleSource& source) {
  source.files = std::move(files_);
  source.frames = std::move(frames_);
  source.request.on_progress = [token = stop_.get_token()](double /*share*/) {
    if (token.stop_requested()) throw Cancelled();
  };
}

void Call::hand_over(ExperimentRequest& request) {
  hand_over(request.data);
  const nb::gil_scoped_acquire gil;
  nb::list names;
  for (const char* name : request.trading.strategy.module->columns) names.append(text_of(name));
  const nb::object tables = other_tables_(names);
  const auto add = [&](const char* keyword, std::vector<Frame>& frames) {
    for (const nb::handle one : tables[keyword])
      frames.push_back({nb::cast<std::string>(one[0]), table_of(one[1])});
  };
  add("watch", request.market.watched_frames);
  add("columns", request.market.column_frames);
  add("detail", request.detail_frames);
}

}  // namespace lockstep
