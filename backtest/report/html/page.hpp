// The HTML report: one file that holds its data, its code and its chart library.
#pragma once

#include <iosfwd>
#include <span>
#include <string_view>

#include "backtest/report/text.hpp"

namespace lockstep {

/// Returns the start of a page, with its <head> left open. Its policy forbids loading anything.
std::string page_head(std::string_view title);

/// `result` is the backtest's JSON. `analysis` must have its traces.
void write_page(std::ostream& out, const Json& result, std::span<const Fact> facts,
                const Overview& overview, const Analysis& analysis);

/// Extracts the result's JSON from a report page, or from its start. Returns all of `text` if it is
/// not such a page.
std::string_view result_in_page(std::string_view text);

}  // namespace lockstep
