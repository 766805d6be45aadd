#include "backtest/account_options.hpp"

#include <array>
#include <stdexcept>
#include <type_traits>

#include "base/error.hpp"
#include "base/option_name.hpp"

namespace lockstep {
namespace {

constexpr Param toggle_param(const char* name) { return int_param(name, 0, 0, 1); }

constexpr auto margin_modes = choice_names("none", "isolated", "cross");
constexpr AccountSettings default_account;
constexpr auto always_stored = AccountOption::Stored::always;

constexpr auto account_table = std::to_array<AccountOption>({
    {float_param("cash", default_account.cash, 0.0001, 1e15), &AccountSettings::cash,
     "Cash at the start", always_stored},
    {float_param("stake", default_account.stake, 0, 1e15), &AccountSettings::stake,
     "Spent on each entry, fee included; 0 is free cash / free slots", always_stored},
    {int_param("max_open", default_account.max_open, 0, 100'000), &AccountSettings::max_open,
     "Most positions open at once; 0 is one a pair", always_stored},
    {float_param("fee", default_account.taker_fee, 0, 0.1), &AccountSettings::taker_fee,
     "Fraction of traded value, on each side", AccountOption::Stored::never,
     &AccountSettings::maker_fee},
    {float_param("maker_fee", default_account.maker_fee, -0.01, 0.1), &AccountSettings::maker_fee,
     "The fee on targets and limit entries alone", always_stored},
    {float_param("taker_fee", default_account.taker_fee, 0, 0.1), &AccountSettings::taker_fee,
     "The fee on all other fills alone", always_stored},
    {float_param("slippage", default_account.slippage, 0, 0.1), &AccountSettings::slippage,
     "Fraction of the price that a market order loses, beyond half the spread", always_stored},
    {float_param("stop_slippage", default_account.slippage, 0, 0.1),
     &AccountSettings::stop_slippage,
     "Fraction of its level that a stop loses; it follows slippage unless it is given"},
    {float_param("spread", default_account.spread, 0, 0.1), &AccountSettings::spread,
     "Between bid and ask, as a fraction of the price", always_stored},
    {toggle_param("estimate_spread"), &AccountSettings::estimate_spread,
     "Estimate the spread from earlier candles, with the given spread as the least", always_stored},
    {float_param("liquidity", default_account.liquidity, 0, 1000), &AccountSettings::liquidity,
     "The largest entry, as a share of the previous candle's volume; 0 is no limit", always_stored},
    {float_param("long_holding_cost", default_account.long_holding_cost, -1, 100),
     &AccountSettings::long_holding_cost,
     "What a long costs a year, as a fraction of its value at entry; on margin, by the night",
     always_stored},
    {float_param("short_holding_cost", default_account.short_holding_cost, -1, 100),
     &AccountSettings::short_holding_cost,
     "What a short costs a year, in the same way. Either is negative where it is earned",
     always_stored},
    {toggle_param("long_only"), &AccountSettings::long_only,
     "Open no shorts; a short signal still closes a long", always_stored},
    {float_param("leverage", default_account.leverage, 0, 1000), &AccountSettings::leverage,
     "A position's value over its stake; 0 is a cash account, or 1 for perpetuals", always_stored},
    {float_param("maintenance_margin", default_account.maintenance_margin, 0, 0.99),
     &AccountSettings::maintenance_margin,
     "All is closed out when equity falls to this share of the value held; 0 is half the margin. "
     "For perpetuals, it takes the place of the tiers",
     always_stored},
    {choice_param("margin", "none", margin_modes), &AccountSettings::margin,
     "For perpetuals: isolated (default), where a position risks only its own margin, or cross"},
    {float_param("liquidation_fee", default_account.liquidation_fee, 0, 0.1),
     &AccountSettings::liquidation_fee,
     "For perpetuals on cross margin: the fraction of the value that a liquidation costs"},
});

}  // namespace

double AccountOption::value_in(const AccountSettings& account) const {
  return std::visit([&](auto field) { return static_cast<double>(account.*field); }, member);
}

void AccountOption::set(AccountSettings& account, double value) const {
  std::visit(
      [&](auto field) {
        using Type = std::remove_reference_t<decltype(account.*field)>;
        using Plain = std::conditional_t<std::is_enum_v<Type>, int, Type>;
        account.*field = static_cast<Type>(static_cast<Plain>(value));
      },
      member);
  if (second_member != nullptr) account.*second_member = value;
}

bool AccountOption::is_extra_in(const AccountSettings& account) const {
  return stored == Stored::when_changed && value_in(account) != value_in(default_account);
}

std::span<const AccountOption> account_options() { return account_table; }

const AccountOption& account_option(std::string_view name) {
  for (const AccountOption& option : account_table) {
    if (option.name() == name) return option;
  }
  throw std::logic_error(fmt::format("there is no account option {}", name));
}

void check_terms(const AccountSettings& terms) {
  if (terms.on_margin() && terms.leverage < 1) {
    throw InputError("a leverage of {} is under 1; for 20 to 1, give 20", terms.leverage);
  }
  if (terms.maintenance_margin > 0 && !terms.on_margin()) {
    throw InputError(
        "a cash account has no maintenance margin; give a leverage, or leave that out");
  }
  if (terms.maintenance_margin >= terms.margin_rate()) {
    throw InputError(
        "a maintenance margin of {} would close each position as it opens; give less than 1 / "
        "leverage, {:g}",
        terms.maintenance_margin, terms.margin_rate());
  }
  if (terms.stake > terms.cash) {
    throw InputError("a stake of {} is more than the cash, {}; lower stake or raise cash",
                     terms.stake, terms.cash);
  }
}

void check_liquidation_fee(const AccountSettings& terms) {
  if (terms.trades_perpetuals() || terms.liquidation_fee == default_account.liquidation_fee) return;
  throw InputError("{} is for perpetuals, which are written like BTC/USDT:USDT; leave it out",
                   "liquidation_fee"_option);
}

}  // namespace lockstep
