// Pairs are written BASE/QUOTE. One named after a file that does not tell its assets has no slash.
// A future's name ends in the asset that it settles in: BTC/USDT:USDT.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace lockstep {

std::string_view base_asset(std::string_view pair);
/// Empty when the name does not tell.
std::string_view quote_asset(std::string_view pair);

/// In capitals. Throws an InputError unless it is written BASE/QUOTE.
std::string pair_of_text(std::string_view text);

/// Throws an InputError for a pair that no venue's symbol could spell.
void check_spelling(std::string_view pair);

/// Throws an InputError for a pair that is given twice.
void check_pairs(std::span<const std::string> pairs);
/// The same for pairs of several quote currencies.
void check_one_wallet(std::span<const std::string> pairs);

}  // namespace lockstep
