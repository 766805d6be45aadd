#include "backtest/api/option_table.hpp"

#include "backtest/settings.hpp"
#include "base/option_name.hpp"

namespace lockstep {

void Option::take(const std::string& text) const {
  if (positional) {
    set(text);
    return;
  }
  const std::string place = spell_option(name) + (environment.empty() ? "" : " or " + environment);
  blaming(place, [&] { set(text); });
}

Option& OptionTable::text(Text name, Text value_name, Text help, Option::Setter set) {
  return options_.emplace_back(Option{name, value_name, help, std::move(set)});
}

Option& OptionTable::texts(Text name, Text value_name, Text help, Option::Setter set) {
  Option& option = text(name, value_name, help, std::move(set));
  option.repeatable = true;
  return option;
}

Option& OptionTable::number(const Param& range, Text help, const std::function<void(double)>& set) {
  return text(range.name, range.whole ? "N" : "X",
              fmt::format("{} (default {})", help, range.initial),
              [range, set](Text word) { set(number_in(range, word)); });
}

Option& OptionTable::toggle(Text name, Text help, bool& target) {
  return options_.emplace_back(Option{.name = name, .help = help, .toggle = &target});
}

double number_in(const Param& range, const std::string& word) {
  const auto value = parse_number(word);
  if (!value)
    throw InputError("{} is not a number; write it like {}", excerpt(word),
                     range.whole ? "100" : "0.5");
  check_param(range, *value);
  return *value;
}

std::function<std::size_t(const std::string&)> count_within(const Param& range) {
  return
      [range](const std::string& word) { return static_cast<std::size_t>(number_in(range, word)); };
}

}  // namespace lockstep
