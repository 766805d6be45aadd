#pragma once

#include <vector>

#include "data/formats/reading.hpp"
#include "data/formats/text/text_source.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Whether the text opens an object, or a list of lists or of objects.
bool begins_as_json(std::string_view text);

/// Reads candles from JSON without holding the whole document, and returns them oldest first. A row
/// is a list that begins with time, open, high, low and close, or an object with those names. The
/// rows may make up the document, lie anywhere inside an object, or come one on each line.
std::vector<Candle> read_candle_json(TextSource text, Reading& reading);

/// Whether the JSON has rows of candles. Only the first row is looked at.
bool holds_candle_json(TextSource text);

}  // namespace lockstep
