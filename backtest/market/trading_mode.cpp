#include "backtest/market/trading_mode.hpp"

#include <algorithm>

#include "backtest/compiler/python.hpp"
#include "backtest/market/requirements.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "data/pair.hpp"

namespace lockstep {
namespace {

std::string selection_for(const std::string& given, TradingMode own, TradingMode wanted,
                          double leverage) {
  std::vector<std::string> parts;
  bool names_mode = false;
  for (const std::string_view part : split(given, ',')) {
    names_mode = names_mode || part.starts_with("trading_mode=");
    if (!given.empty() && !part.starts_with("account_leverage=")) parts.emplace_back(part);
  }
  const bool is_futures = wanted == TradingMode::futures;
  // A mode that the user has named stands, and check_quote() refuses it if it is wrong.
  if (own != wanted && !names_mode)
    parts.emplace_back(is_futures ? "trading_mode=futures" : "trading_mode=spot");
  if (is_futures && leverage > 1) parts.push_back(fmt::format("account_leverage={}", leverage));
  return join(parts, ",");
}

bool are_same_params(const Param& one, const Param& other) {
  return std::string_view(one.name) == other.name && one.initial == other.initial &&
         one.min == other.min && one.max == other.max;
}

}  // namespace

void suit_strategy(StrategyChoice& choice, std::string& text, std::span<const std::string> pairs,
                   double leverage) {
  const TradingMode own = choice.module->requirements.trading_mode;
  StrategyPath path = StrategyPath::of(text);
  if (own == TradingMode::any || pairs.empty() || path.file.extension() != ".py") return;
  path.selection = selection_for(path.selection, own, trading_mode_of(pairs.front()), leverage);
  const std::string suited = text_of_path(path);
  if (suited == text) return;
  const StrategyModule* const module = StrategyChoice::named(suited).module;
  // Values and grids have been checked against the parameters of the first module.
  if (!std::ranges::equal(module->params, choice.module->params, are_same_params)) {
    throw InputError("the parameters of {} depend on what it trades; name it as {}", module->name,
                     suited);
  }
  choice.module = module;
  text = suited;
}

void suit_strategy(StrategyChoice& choice, std::string& text, std::span<const std::string> pairs,
                   double leverage, const DatasetRequest& data) {
  if (choice.module->requirements.trading_mode == TradingMode::any) return;
  std::vector<std::string> names(pairs.begin(), pairs.end());
  if (names.empty()) names = pairs_named_in(data);
  suit_strategy(choice, text, names, leverage);
}

}  // namespace lockstep
