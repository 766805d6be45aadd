#include "backtest/market/candle_source.hpp"

#include <algorithm>

#include "base/option_name.hpp"
#include "base/system/progress_bar.hpp"
#include "base/time/time.hpp"
#include "data/files/file_name.hpp"
#include "data/files/folder.hpp"

namespace lockstep {

Millis time_of(const std::string& text) {
  if (const auto time = parse_time(text)) return *time;
  throw InputError("{} is not a time; write 2024-01-31 or 2024-01-31T12:00:00Z", excerpt(text));
}

Store StoreChoice::open() const {
  if (folder.empty())
    throw InputError("there is no folder for the store; give {}, or set HOME", "store"_option);
  return Store(folder);
}

std::filesystem::path CandleSource::stored_file(const std::string& pair) const {
  return store.open().find(pair, request.wanted.timeframe, store.source).file;
}

void CandleSource::resolve() {
  if (from && to && *from >= *to)
    throw InputError("{} must be earlier than {}", "from"_option, "to"_option);
  if (request.rules.session && !request.wanted.timeframe)
    throw InputError("{} says how candles are resampled; give {} too", "session"_option,
                     "timeframe"_option);
  if (!frames.empty()) {
    in_memory =
        std::make_shared<const std::vector<CandleRun>>(read_runs({}, frames, request, notes));
    frames.clear();
  } else if (!files.empty()) {
    files = expand_folders(files, request.wanted, notes);
  } else {
    for (const std::string& pair : request.wanted.pairs) files.push_back(stored_file(pair));
    is_from_store = !files.empty();
  }
}

std::vector<CandleRun> CandleSource::read(std::vector<Note>& all_notes) const {
  all_notes.insert(all_notes.end(), notes.begin(), notes.end());
  if (in_memory) return *in_memory;
  ProgressBar bar("reading candles");
  DataRequest shown = request;
  shown.on_progress = [&](double share) {
    if (request.on_progress) request.on_progress(share);
    bar.show(share);
  };
  return read_runs(files, shown, all_notes);
}

std::vector<std::string> pairs_named_in(const CandleSource& source) {
  std::vector<std::string> pairs;
  std::vector<Note> unsaid;
  std::ranges::transform(expand_folders(source.files, source.request.wanted, unsaid),
                         std::back_inserter(pairs), pair_of_file);
  std::ranges::transform(source.frames, std::back_inserter(pairs), &Frame::pair);
  if (source.in_memory)
    std::ranges::transform(*source.in_memory, std::back_inserter(pairs), &CandleRun::pair);
  return pairs;
}

std::vector<CandleRun> read_candles(CandleSource& source, std::vector<Note>& notes) {
  source.resolve();
  if (!source.is_given())
    throw InputError("name a FILE, or give {} to take candles from the store", "pairs"_option);
  std::vector<CandleRun> runs = source.read(notes);
  const std::vector<std::string>& pairs = source.request.wanted.pairs;
  const auto name_of_pair = [](const CandleRun& run) { return upper_case(run.pair); };
  for (const std::string& pair : pairs) {
    if (std::ranges::count(runs, upper_case(pair), name_of_pair) > 0) continue;
    throw InputError("{}: there are no candles of {}; the first file has {}", "pairs"_option,
                     excerpt(pair), runs.front().pair);
  }
  std::erase_if(runs, [&](const CandleRun& run) {
    return !pairs.empty() && std::ranges::count(pairs, name_of_pair(run), upper_case) == 0;
  });
  for (CandleRun& run : runs) {
    std::vector<Candle>& candles = run.candles;
    const std::string range = fmt::format("{} to {}", format_time(candles.front().time),
                                          format_time(candles.back().time));
    candles.erase(
        std::ranges::lower_bound(candles, source.to.value_or(end_of_time), {}, &Candle::time),
        candles.end());
    candles.erase(candles.begin(),
                  std::ranges::lower_bound(candles, source.from.value_or(0), {}, &Candle::time));
    if (candles.empty())
      throw InputError("no candle of {} lies within {} and {}; it runs from {}", run.pair,
                       "from"_option, "to"_option, range);
  }
  return runs;
}

}  // namespace lockstep
