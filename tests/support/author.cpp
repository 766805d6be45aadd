#include "support/author.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/json.hpp"
#include "support/markets.hpp"

namespace lockstep::test {

Author::Author() {
  constexpr int hours = 3000;
  folder.write_candles("BTC_USDT-1h.csv", rough_series(1, "", hours, 0.02).candles);
  folder.write_candles("ETH_USDT-1h.csv", rough_series(2, "", hours, 0.02).candles);
}

Words Author::command(const Words& arguments) const {
  const auto first = std::ranges::find_if(
      arguments, [](const std::string& word) { return word.find('=') == std::string::npos; });
  return Words{"-C", folder / "", "LOCKSTEP_CACHE=" + folder / "cache"} +
         Words(arguments.begin(), first) + Words{LOCKSTEP_PROGRAM} + Words(first, arguments.end());
}

Outcome Author::run(const Words& arguments) const { return run_program(command(arguments), "env"); }

Json Author::json(const Words& arguments) const {
  const Outcome outcome = run(arguments + Words{"--json"});
  if (outcome.status != 0) throw std::runtime_error("the command failed:\n" + outcome.err);
  return parse_json(outcome.out);
}

std::string Author::refusal(const Words& arguments) const {
  const Outcome outcome = run(arguments);
  if (outcome.status == 2) return outcome.err;
  throw std::runtime_error("the exit status is " + std::to_string(outcome.status) + ":\n" +
                           outcome.err);
}

Words backtest_of(const std::string& strategy) {
  return {"backtest", "--data", "ETH_USDT-1h.csv", "--strategy", strategy};
}

Words sweep_of(const std::string& strategy, const std::string& grid) {
  return {"sweep", "--data", "ETH_USDT-1h.csv", "--strategy", strategy, "--grid", grid};
}

std::string replaced(std::string text, const std::string& part, const std::string& by) {
  const std::size_t at = text.find(part);
  if (at == std::string::npos) throw std::invalid_argument("the text has no " + part);
  return text.replace(at, part.size(), by);
}

}  // namespace lockstep::test
