#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <toml++/toml.h>

#include "strategy/param.hpp"

namespace lockstep {

/// One table of a configuration file. Each reader calls `use` only when its key is there, and gives
/// any InputError from it the file, the line and the key.
class Section {
 public:
  template <class Value>
  using Use = std::function<void(const Value&)>;

  /// Refuses keys other than `known`. `name` is empty for the top of the file.
  Section(std::string file, std::string name, const toml::table& table,
          const std::vector<std::string>& known);

  /// Returns the table at `key`. An absent table reads as an empty one.
  Section section(const std::string& key, const std::vector<std::string>& known) const;

  bool has(std::string_view key) const { return table_->contains(key); }
  void require(std::string_view key, std::string_view example) const;
  void refuse(std::string_view key, std::string_view reason) const;

  void text(std::string_view key, const Use<std::string>& use) const;
  void texts(std::string_view key, const Use<std::vector<std::string>>& use) const;
  void toggle(std::string_view key, const Use<bool>& use) const;
  /// Reads the key that `range` names.
  void number(const Param& range, const Use<double>& use) const;
  /// Reads the key of a strategy's parameter, which may also be a switch or a choice.
  void value(const Param& param, const Use<double>& use) const;

  /// Runs a check on what has been read, with `key`, or else the table, to blame.
  void check(std::string_view key, const std::function<void()>& action) const;

 private:
  std::string path_of(std::string_view key) const;

  std::string file_;
  std::string name_;
  const toml::table* table_;
};

}  // namespace lockstep
