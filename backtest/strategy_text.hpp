#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lockstep {

/// How users name a strategy of their own: a path, which for a Python file may go on with a class
/// and settings, as in "my.py:Dip,timeframe=15m".
struct StrategyText {
  std::filesystem::path file;
  std::string arguments;  ///< What follows the colon.

  static StrategyText of(std::string_view text) {
    constexpr std::string_view mark = ".py:";
    const std::size_t at = text.find(mark);
    if (at == std::string_view::npos) return {text, ""};
    return {text.substr(0, at + mark.size() - 1), std::string(text.substr(at + mark.size()))};
  }

  bool is_python() const { return file.extension() == ".py"; }
  std::string text() const { return file.string() + (arguments.empty() ? "" : ':' + arguments); }
};

}  // namespace lockstep
