#include "cli/data.hpp"

#include <algorithm>

#include "base/time/time.hpp"

namespace lockstep {

void CandleFlags::declare(Command& command, const std::string& source_help) {
  command.argument({.name = "FILE", .help = "Candle files, zips or folders", .repeatable = true},
                   [this](const auto& file) { files.emplace_back(file); });
  command.text({.name = "--pairs",
                .value = "PAIR",
                .help = "Only these; with no FILE, from the store",
                .repeatable = true},
               [this](const auto& text) { add_pairs(request.wanted.pairs, text); });
  declare_timeframe(command);
  command.text({"--from", "TIME", "The first candle"},
               [this](const auto& text) { from = time_of(text); });
  command.text({"--to", "TIME", "Stop before this candle"},
               [this](const auto& text) { to = time_of(text); });
  declare_rules(command);
  store.declare(command, source_help);
  command.toggle("--json", "Print one JSON object and nothing else", json);
  command.before_run([this] {
    settle();
    if (!is_given())
      throw InputError("name a FILE, or give --pairs to take candles from the store");
  });
}

std::vector<CandleRun> CandleFlags::load(std::vector<Note>& all_notes) const {
  std::vector<CandleRun> runs = read(all_notes);
  const std::vector<std::string>& pairs = request.wanted.pairs;
  const auto name_of_pair = [](const CandleRun& run) { return upper_case(run.pair); };
  for (const std::string& pair : pairs) {
    if (std::ranges::count(runs, upper_case(pair), name_of_pair) > 0) continue;
    throw InputError("--pairs: there are no candles of {}; the first file has {}", excerpt(pair),
                     runs.front().pair);
  }
  std::erase_if(runs, [&](const CandleRun& run) {
    return !pairs.empty() && std::ranges::count(pairs, name_of_pair(run), upper_case) == 0;
  });
  for (CandleRun& run : runs) {
    std::vector<Candle>& candles = run.candles;
    const std::string range = fmt::format("{} to {}", format_time(candles.front().time),
                                          format_time(candles.back().time));
    candles.erase(std::ranges::lower_bound(candles, to.value_or(end_of_time), {}, &Candle::time),
                  candles.end());
    candles.erase(candles.begin(),
                  std::ranges::lower_bound(candles, from.value_or(0), {}, &Candle::time));
    if (candles.empty())
      throw InputError("no candle of {} lies within --from and --to; it runs from {}", run.pair,
                       range);
  }
  return runs;
}

}  // namespace lockstep
