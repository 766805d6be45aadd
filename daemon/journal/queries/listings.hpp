// Reads the journal's lists as JSON for the API, a page at a time and newest first.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/json_fwd.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

struct Page {
  std::int64_t before;  ///< The `next` of the page before.
  std::int64_t limit;
};

/// `{name: [...], "next": cursor or null}` for orders, trades, equity, evaluations, matches,
/// rounds or notices.
Json list_page(JournalReader& journal, std::string_view name, const Page& page);

/// Gives an array with an object for each row.
Json rows_json(Rows rows);

}  // namespace lockstep
