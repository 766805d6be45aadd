#include "backtest/modules/loader.hpp"

#include "base/error.hpp"

namespace lockstep {

bool is_strategy_path(std::string_view name) {
  return name.find_first_of("./") != std::string_view::npos;
}

const StrategyModule& load_strategy(const std::filesystem::path& file) {
  throw InputError("{}: this build runs bundled strategies only", file.string());
}

const StrategyModule* loaded_strategy(std::string_view /*code_id*/) { return nullptr; }

std::filesystem::path module_file(const StrategyModule& /*strategy*/) { return {}; }

}  // namespace lockstep
