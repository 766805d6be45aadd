#pragma once

#include <vector>

#include "exchange/data/reading.hpp"
#include "exchange/data/text_source.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Whether the text opens a list of lists or of objects.
bool begins_as_json_rows(std::string_view text);

/// Reads a list of rows, oldest first, without holding the document. A row is a list that begins
/// with time, open, high, low and close, or an object with those names.
std::vector<Candle> read_candle_json(TextSource text, Reading& reading);

}  // namespace lockstep
