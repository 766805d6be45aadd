#pragma once

#include <vector>

#include "data/formats/reading.hpp"
#include "data/formats/text/text_source.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Reads candles from CSV as docs/data.md describes, and returns them oldest first. Throws an
/// InputError with the file, the line and the fix.
std::vector<Candle> read_candle_csv(TextSource text, Reading& reading);

/// Whether the text begins like a CSV of candles. Later rows are not looked at.
bool begins_as_candle_csv(TextSource text);

}  // namespace lockstep
