#pragma once

#include <concepts>
#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "backtest/api.hpp"
#include "backtest/api/options.hpp"
#include "bridge.hpp"

namespace lockstep {

/// Returns the keyword that sets an option. It is the option's name, unless Python reserves that.
std::string keyword_for(std::string_view option);
/// Spells an option for a message to a Python user, as in `max_open`.
std::string quoted_keyword(std::string_view option);

/// The arguments of one call from Python, copied so that they can be used without the GIL, and the
/// means to stop that call from another thread.
class Call {
 public:
  /// `keywords` has a list of bytes for each keyword. `tables` has a Table for each pair.
  /// `other_tables` gives those of further keywords, as `Call` in _native.pyi describes.
  Call(const nb::dict& keywords, const nb::list& files, const nb::dict& tables,
       nb::callable other_tables);

  /// Sets the request's options from the keywords, and returns the names of those that were given.
  template <class Request>
  std::vector<std::string> apply(Request& request) const {
    OptionTable table;
    add_options(table, request);
    if constexpr (std::derived_from<Request, ExperimentRequest>)
      return apply_to(table, &request.trading.strategy);
    else
      return apply_to(table, nullptr);
  }

  /// Does as apply(), and also hands the call's files and frames over to the request.
  template <class Request>
  std::vector<std::string> fill(Request& request) {
    std::vector<std::string> given = apply(request);
    hand_over(request);
    return given;
  }

  RunHooks hooks(RemoteEvaluator remote = {}) const;
  void stop() { stop_.request_stop(); }

 private:
  /// `strategy` is the one that the table sets, if it sets one.
  std::vector<std::string> apply_to(const OptionTable& table, const StrategyChoice* strategy) const;
  void hand_over(CandleSource& source);
  void hand_over(ExperimentRequest& request);

  std::map<std::string, std::vector<std::string>> keywords_;
  std::vector<std::filesystem::path> files_;
  std::vector<Frame> frames_;
  nb::callable other_tables_;
  std::stop_source stop_;
};

}  // namespace lockstep
