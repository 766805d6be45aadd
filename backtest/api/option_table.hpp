#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/names.hpp"
#include "strategy/param.hpp"

namespace lockstep {

/// A setting that users give by name: as a flag of the program, or as a keyword in Python.
struct Option {
  using Setter = std::function<void(const std::string&)>;

  std::string name;        ///< Written with underscores, as in "max_open".
  std::string value_name;  ///< What the help calls the value, such as FILE.
  std::string help;
  Setter set;
  bool* toggle = nullptr;  ///< For an option that is on or off, this takes the place of `set`.
  bool repeatable = false;
  bool required = false;
  bool positional = false;  ///< On a command line it is known by its place, and not by a flag.
  std::string environment;  ///< A variable that gives the value when the caller does not.

  /// Calls `set`, and puts the option's name in front of any InputError.
  void take(const std::string& text) const;
};

/// The options of one command or Python function, each bound to the member that it sets. Callers
/// apply them in the table's order, so an option may rely on those that were added before it.
/// An adder returns the new option, for adjusting before the next is added.
class OptionTable {
 public:
  using Text = const std::string&;

  const std::vector<Option>& options() const { return options_; }

  Option& text(Text name, Text value_name, Text help, Option::Setter set);
  /// Adds an option that may be given many times. `set` is called with each value.
  Option& texts(Text name, Text value_name, Text help, Option::Setter set);
  /// The option takes its name from `range`, and its help ends with the default.
  Option& number(const Param& range, Text help, const std::function<void(double)>& set);
  Option& toggle(Text name, Text help, bool& target);

  // These spare the caller a setter, where the value only has to be stored.

  template <class Target>
  Option& value(Text name, Text value_name, Text help, Target& target) {
    return text(name, value_name, help, [&target](Text given) { target = given; });
  }
  template <class Target, class Parse>
  Option& value(Text name, Text value_name, Text help, Target& target, const Parse& parse) {
    return text(name, value_name, help, [&target, parse = std::decay_t<Parse>(parse)](Text given) {
      target = parse(given);
    });
  }
  template <class Item>
  Option& values(Text name, Text value_name, Text help, std::vector<Item>& target) {
    return texts(name, value_name, help, [&target](Text given) { target.emplace_back(given); });
  }
  template <class Number>
  Option& value(const Param& range, Text help, Number& target) {
    return number(range, help, [&target](double given) { target = static_cast<Number>(given); });
  }

 private:
  std::vector<Option> options_;
};

/// Throws an InputError for a word that is not a number within the range.
double number_in(const Param& range, const std::string& word);

/// Returns a parser of whole numbers within `range`, for a count that has no default to show.
std::function<std::size_t(const std::string&)> count_within(const Param& range);

}  // namespace lockstep
