// A freqtrade file is compiled either for spot pairs or for perpetuals, so that neither pays for
// the rules of the other. It is loaded before the pairs are known, and so may have to be loaded
// again.
#pragma once

#include <span>
#include <string>

#include "backtest/market/dataset_request.hpp"
#include "backtest/settings.hpp"

namespace lockstep {

/// Compiles a freqtrade file for these pairs and for an account of that leverage, unless it suits
/// them already. `choice` keeps its values, and `text`, its path, comes to say what was chosen.
/// Other strategies are left as they are.
void suit_strategy(StrategyChoice& choice, std::string& text, std::span<const std::string> pairs,
                   double leverage);

/// As above, but if `pairs` is empty, the pairs are those that the files or frames of `data` name.
void suit_strategy(StrategyChoice& choice, std::string& text, std::span<const std::string> pairs,
                   double leverage, const DatasetRequest& data);

}  // namespace lockstep
