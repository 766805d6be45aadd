#pragma once

#include <vector>

#include "data/formats/reading.hpp"
#include "data/formats/text/text_source.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Reads the CSV of docs/data.md, oldest first. Throws an InputError with the file, the line and
/// the mend.
std::vector<Candle> read_candle_csv(TextSource text, Reading& reading);

/// Whether it begins as candles do. Later rows are not looked at.
bool begins_as_candle_csv(TextSource text);

}  // namespace lockstep
