#pragma once

#include <vector>

#include "data/formats/reading.hpp"
#include "data/formats/text/text_source.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Whether the text opens an object, or a list of lists or of objects.
bool begins_as_json(std::string_view text);

/// Reads rows, oldest first, without holding the document. A row is a list that begins with time,
/// open, high, low and close, or an object with those names. The rows may be the document's list,
/// lie anywhere inside an object, or follow each other as lines.
std::vector<Candle> read_candle_json(TextSource text, Reading& reading);

/// Whether such rows are found. Only the first is looked at.
bool holds_candle_json(TextSource text);

}  // namespace lockstep
