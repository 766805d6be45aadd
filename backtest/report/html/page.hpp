// The HTML report: one file that holds its data, its code and its chart library.
#pragma once

#include <iosfwd>
#include <span>
#include <string_view>

#include "backtest/report/text.hpp"

namespace lockstep {

/// The start of a page that may load nothing, with its head left open.
std::string page_head(std::string_view title);

/// `result` is the backtest's JSON. `analysis` must have its traces.
void write_page(std::ostream& out, const Json& result, std::span<const Fact> facts,
                const Overview& overview, const Analysis& analysis);

/// The JSON of the result in the start of a page, or all of `text` when it is no such page.
std::string_view result_in_page(std::string_view text);

}  // namespace lockstep
