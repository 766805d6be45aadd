// The one table of the account's options. Their flags, the keys of [account] in a configuration,
// Python's keywords, the `terms` of manifests and journals, and the API's schema are made from it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "kernels/model/account_settings.hpp"
#include "strategy/param.hpp"

namespace lockstep {

struct AccountOption {
  using Number = double AccountSettings::*;
  using Count = int AccountSettings::*;
  using Toggle = bool AccountSettings::*;
  using Mode = MarginMode AccountSettings::*;

  /// When the option is written into the `terms` of a result, a manifest or a journal.
  enum class Stored : std::uint8_t {
    when_changed,  ///< Right for every new option: files that do not use it keep their bytes.
    always,        ///< Only for the options of the first released format, which must all be there.
    never          ///< For a shorthand that sets other options.
  };

  Param range;  ///< The option's name, the default that the help shows, and its limits.
  std::variant<Number, Count, Toggle, Mode> member;
  const char* help;
  Stored stored = Stored::when_changed;
  Number second_member = nullptr;  ///< A shorthand gives this member the same value.

  const char* name() const { return range.name; }
  bool is_toggle() const { return std::holds_alternative<Toggle>(member); }
  bool is_choice() const { return range.choices != nullptr; }

  /// A toggle's value is 0 or 1, and a choice's is its place among the names, here and in set().
  double value_in(const AccountSettings& account) const;
  void set(AccountSettings& account, double value) const;
  /// Whether the option is stored only when changed, and `account` has changed it.
  bool is_extra_in(const AccountSettings& account) const;
};

/// Returns every option, in the order in which they are applied, listed in the help and stored.
std::span<const AccountOption> account_options();

/// Throws std::logic_error for a name that the table lacks.
const AccountOption& account_option(std::string_view name);

/// Throws an InputError for values that are each within their range, but cannot stand together.
void check_terms(const AccountSettings& terms);

/// Throws an InputError if an account that trades no perpetuals has a liquidation fee of its own.
void check_liquidation_fee(const AccountSettings& terms);

}  // namespace lockstep
