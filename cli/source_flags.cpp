#include "cli/source_flags.hpp"

#include "base/time/time.hpp"
#include "cli/progress_bar.hpp"

namespace lockstep {

Millis time_of(const std::string& text) {
  if (const auto time = parse_time(text)) return *time;
  throw InputError("{} is not a time; write 2024-01-31 or 2024-01-31T12:00:00Z", excerpt(text));
}

void add_pairs(std::vector<std::string>& pairs, const std::string& text) {
  for (const std::string_view pair : split(text, ',')) {
    if (trim(pair).empty())
      throw InputError("{} has an empty pair; write it like BTC/USDT,ETH/USDT", excerpt(text));
    pairs.emplace_back(trim(pair));
  }
}

void StoreFlags::declare(Command& command, const std::string& source_help) {
  command.text({"--store", "DIR",
                "The candle store (default: LOCKSTEP_STORE, or ~/.local/share/lockstep/candles)"},
               [this](const auto& path) { folder = path; });
  if (source_help.empty()) return;
  command.text({"--source", "NAME", source_help},
               [this](const auto& name) { source = source_of_text(name); });
}

Store StoreFlags::open() const {
  if (folder.empty())
    throw InputError("there is no folder for the store; give --store, or set HOME");
  return Store(folder);
}

void SourceFlags::declare_rules(Command& command) {
  ReadRules& rules = request.rules;
  command.text(
      {"--timezone", "ZONE", "Of times that name none: Europe/Athens, UTC+2 or America/New_York+7"},
      [&](const auto& name) { rules.zone.emplace(name); });
  command.text({"--date-order", "ORDER", "dmy, mdy or ymd, for dates such as 01/02/2024"},
               [&](const auto& name) { rules.date_order = from_name<DateOrder>(name); });
  command.text({"--decimal", "MARK", "point or comma, for numbers such as 1,234"},
               [&](const auto& name) { rules.decimal = from_name<DecimalMark>(name); });
  command.text(
      {"--duplicates", "WHICH", "first or last: which to keep of different candles of one time"},
      [&](const auto& name) { rules.duplicates = from_name<Duplicates>(name); });
  command.toggle("--skip-bad-rows", "Pass over rows with a fault, and say how many",
                 rules.skip_bad_rows);
  command.text({"--layout", "PARTS",
                "Which column is which: close=Price,volume=7 or time,open,close,high,low"},
               [&](const auto& text) { rules.layout = FileLayout(text); });
  command.text({"--times", "WHICH", "opens or closes: which end of its candle a row's time is"},
               [&](const auto& name) { rules.times = from_name<Times>(name); });
  command.toggle("--widen-range",
                 "Take an open or a close that lies a little outside into high and low",
                 rules.widen_range);
  command.toggle("--adjusted",
                 "Scale prices to the file's adjusted close, for splits and dividends",
                 rules.adjusted);
}

void SourceFlags::declare_timeframe(Command& command) {
  command.text({"--timeframe", "TIME",
                "Take candles of this length, such as 1h, or make them of finer ones"},
               [this](const auto& text) { request.wanted.timeframe = duration_of(text); });
  command.text(
      {"--session", "START", "When the days of --timeframe begin, as in '17:00 America/New_York'"},
      [this](const auto& text) { request.rules.session.emplace(text); });
}

std::filesystem::path SourceFlags::stored_file(const std::string& pair) const {
  return store.open().find(pair, request.wanted.timeframe, store.source).file;
}

void SourceFlags::settle() {
  if (from && to && *from >= *to) throw InputError("--from must be earlier than --to");
  if (request.rules.session && !request.wanted.timeframe)
    throw InputError("--session says how candles are resampled; give --timeframe too");
  if (!frames.empty()) {
    in_memory = std::make_shared<const std::vector<CandleRun>>(read_runs(frames, request, notes));
    frames.clear();
  } else if (!files.empty()) {
    files = expand_folders(files, request.wanted, notes);
  } else {
    for (const std::string& pair : request.wanted.pairs) files.push_back(stored_file(pair));
    is_from_store = !files.empty();
  }
}

std::vector<CandleRun> SourceFlags::read(std::vector<Note>& all_notes) const {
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

}  // namespace lockstep
