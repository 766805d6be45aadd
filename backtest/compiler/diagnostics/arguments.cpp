#include "backtest/compiler/diagnostics/arguments.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <set>
#include <stdexcept>

#include "backtest/compiler/diagnostics/dwarf.hpp"

namespace lockstep {
namespace {

using DebugKind = DebugEntry::Kind;
using Receivers = std::vector<Receiver>;

/// Finds a strategy's constructor or members in the probe's debugging information.
/// kernels/user/probe/strategy_unit.hpp declares the two variables that lead to them.
class ReceiverFinder {
 public:
  ReceiverFinder(std::string_view probe, std::size_t count)
      : entries_(debug_entries(probe)), count_(count) {}

  Receivers find() const {
    if (const DebugEntry* type = class_of_variable("lockstep_aggregate")) return members(*type);
    if (const DebugEntry* type = class_of_variable("lockstep_constructed")) return arguments(*type);
    throw std::runtime_error("the compiler gave no debugging information");
  }

 private:
  static std::string_view without_template(std::string_view name) {
    return name.substr(0, name.find('<'));
  }

  /// The class that an entry refers to, looking through pointers, references, qualifiers and
  /// aliases.
  const DebugEntry* class_of(const DebugEntry& entry) const {
    if (entry.kind == DebugKind::structure || entry.kind == DebugKind::class_type) return &entry;
    return entry.type == 0 ? nullptr : class_of(entries_.at(entry.type));
  }

  const DebugEntry* class_of_variable(std::string_view name) const {
    for (const auto& [offset, entry] : entries_) {
      if (entry.kind == DebugKind::variable && entry.name == name) return class_of(entry);
    }
    return nullptr;
  }

  bool is_setup(const DebugEntry& entry) const {
    const DebugEntry* type = class_of(entry);
    return type != nullptr && type->name == "Setup<double>";
  }

  Receivers members(const DebugEntry& type) const {
    Receivers found;
    for (const std::size_t offset : type.children) {
      const DebugEntry& child = entries_.at(offset);
      const bool is_element = child.kind == DebugKind::member || child.kind == DebugKind::base;
      if (!is_element || child.is_declaration || is_setup(child)) continue;
      found.push_back({std::string(child.name), child.line, true});
    }
    return found;
  }

  struct Constructor {
    Receivers arguments;
    bool takes_setup = false;
  };

  Constructor constructor_at(const DebugEntry& definition) const {
    Constructor found;
    for (const std::size_t offset : definition.children) {
      const DebugEntry& child = entries_.at(offset);
      if (child.kind == DebugKind::argument_pack) {
        found.arguments.resize(found.arguments.size() + child.children.size());
      }
      if (child.kind != DebugKind::argument || child.is_artificial) continue;
      if (is_setup(child)) {
        found.takes_setup = true;
      } else {
        found.arguments.push_back({std::string(child.name), child.line});
      }
    }
    // Clang gives each argument of a pack the pack's name.
    for (const Receiver& argument : Receivers(found.arguments)) {
      if (std::ranges::count(found.arguments, argument.name, &Receiver::name) < 2) continue;
      for (Receiver& other : found.arguments) {
        if (other.name == argument.name) other.name.clear();
      }
    }
    return found;
  }

  /// The hand-written constructors that could take all the parameters. Only those that are called
  /// have a definition in the debugging information.
  std::vector<Constructor> constructors(const DebugEntry& type) const {
    std::vector<Constructor> found;
    for (const auto& [offset, entry] : entries_) {
      if (entry.kind != DebugKind::function) continue;
      if (!std::ranges::binary_search(type.children, entry.declaration)) continue;
      const DebugEntry& declared = entries_.at(entry.declaration);
      if (declared.is_artificial) continue;
      if (without_template(declared.name) != without_template(type.name)) continue;
      found.push_back(constructor_at(entry));
    }
    std::erase_if(found, [&](const Constructor& one) { return one.arguments.size() < count_; });
    return found;
  }

  /// The arguments of the constructor that Lockstep calls. Another that it delegates to may order
  /// its arguments as it likes. Lockstep prefers one with a Setup, and further arguments must have
  /// defaults.
  Receivers arguments(const DebugEntry& type) const {
    const std::vector<Constructor> own = constructors(type);
    if (own.empty()) return inherited_arguments(type);
    const auto rank = [](const Constructor& one) {
      return std::pair(one.arguments.size(), !one.takes_setup);
    };
    const auto best = std::ranges::min_element(own, {}, rank);
    return std::ranges::count(own, rank(*best), rank) == 1 ? best->arguments : Receivers{};
  }

  Receivers inherited_arguments(const DebugEntry& type) const {
    for (const std::size_t offset : type.children) {
      const DebugEntry& child = entries_.at(offset);
      if (child.kind != DebugKind::base) continue;
      if (Receivers found = arguments(*class_of(child)); !found.empty()) return found;
    }
    return {};
  }

  DebugEntries entries_;
  std::size_t count_;
};

using NameWords = std::set<std::string>;

/// Splits a name into a set of words, so that buy_rsi, buy_rsi_, buyRsi and rsi_buy are all equal.
NameWords words_of_name(std::string_view name) {
  std::vector<std::string> words(1);
  unsigned char before = '_';
  for (const unsigned char letter : name) {
    const bool starts_word = (std::isupper(letter) != 0 && std::islower(before) != 0) ||
                             (std::isdigit(letter) != 0) != (std::isdigit(before) != 0);
    if (letter == '_' || starts_word) words.emplace_back();
    if (letter != '_') words.back() += static_cast<char>(std::tolower(letter));
    before = letter;
  }
  std::erase(words, "");
  return {words.begin(), words.end()};
}

/// How closely an argument's name resembles a parameter's.
struct Likeness {
  double share = 0;  ///< The words that both names have, as a share of all their words.
  NameWords extra;   ///< The words that only the argument's name has.

  Likeness(const NameWords& name, const NameWords& param) {
    std::ranges::set_difference(name, param, std::inserter(extra, extra.end()));
    const std::size_t shared = name.size() - extra.size();
    if (shared == 0) return;
    share = static_cast<double>(shared) / static_cast<double>(param.size() + extra.size());
  }
};

class NameMatcher {
 public:
  NameMatcher(const std::vector<std::string>& names, const std::vector<std::string>& params)
      : table_(params.size()) {
    for (std::size_t position = 0; position < params.size(); ++position) {
      const NameWords words = words_of_name(position < names.size() ? names[position] : "");
      for (const std::string& param : params) {
        table_[position].emplace_back(words, words_of_name(param));
      }
    }
  }

  /// The parameter that the name at `position` resembles most, or `position` itself in a tie.
  std::size_t named_param(std::size_t position) const {
    const std::vector<Likeness>& row = table_[position];
    const auto best = std::ranges::max_element(row, {}, &Likeness::share);
    const bool is_single = std::ranges::count(row, best->share, &Likeness::share) == 1;
    return is_single ? static_cast<std::size_t>(best - row.begin()) : position;
  }

  /// Whether the name is one of several that have swapped places, and that all differ from their
  /// parameters' names in the same way, like slow_period and fast_period for fast and slow.
  bool is_in_permutation(std::size_t position) const {
    const NameWords& extra = table_[position][named_param(position)].extra;
    std::size_t at = position;
    for (std::size_t step = 0; step < table_.size(); ++step) {
      if (table_[at][named_param(at)].extra != extra) return false;
      at = named_param(at);
      if (at == position) return true;
    }
    return false;
  }

  /// Whether the name is exactly another parameter's, while neither position has a name that suits
  /// it.
  bool has_taken_name(std::size_t position) const {
    const std::size_t other = named_param(position);
    return table_[position][other].share == 1 && table_[position][position].share == 0 &&
           table_[other][other].share == 0;
  }

 private:
  std::vector<std::vector<Likeness>> table_;  ///< [position][parameter]
};

}  // namespace

std::vector<Receiver> receivers_in(std::string_view probe, std::size_t count) {
  Receivers found = ReceiverFinder(probe, count).find();
  found.resize(std::min(found.size(), count));
  return found;
}

std::optional<Misplaced> find_misplaced(const std::vector<std::string>& names,
                                        const std::vector<std::string>& params) {
  const NameMatcher matcher(names, params);
  for (std::size_t position = 0; position < params.size(); ++position) {
    const std::size_t named = matcher.named_param(position);
    if (named == position) continue;
    if (matcher.is_in_permutation(position) || matcher.has_taken_name(position)) {
      return Misplaced{position, named};
    }
  }
  return std::nullopt;
}

}  // namespace lockstep
