#include "data/store/store.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/option_name.hpp"
#include "base/system/child_process.hpp"
#include "base/system/data_folder.hpp"
#include "base/system/files.hpp"
#include "data/files/file_name.hpp"
#include "data/formats/rows/candle_order.hpp"
#include "data/store/compression/block.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".candles";

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries(fs::directory_iterator(folder, error), fs::directory_iterator());
  if (error && error != std::errc::no_such_file_or_directory) {
    throw InputError("the store {} cannot be read ({})", folder.string(), error.message());
  }
  std::ranges::sort(entries);
  return entries;
}

/// Refuses new candles that begin a little apart from stored ones, which suggests a wrong time
/// zone.
void refuse_overlaps(std::span<const Candle> stored, const CandleRun& run, const Reading& reading) {
  auto near = stored.begin();
  for (const Candle& candle : run.candles) {
    while (near != stored.end() && 2 * (candle.time - near->time) > run.timeframe) ++near;
    if (near == stored.end()) return;
    if (near->time == candle.time || 2 * (near->time - candle.time) > run.timeframe) continue;
    throw InputError(
        "{}: the candle of {} overlaps the stored one of {}; check the time zone, and import with "
        "--replace or another --source",
        reading.name, format_time(candle.time), format_time(near->time));
  }
}

/// Merges by time, and drops new candles that are stored already. If two of one time differ, the
/// stored one comes first.
std::vector<Candle> merged(std::vector<Candle> stored, std::vector<Candle> fresh) {
  auto known = stored.begin();
  std::size_t kept = 0;
  for (const Candle& candle : fresh) {
    while (known != stored.end() && known->time < candle.time) ++known;
    if (known == stored.end() || *known != candle) fresh[kept++] = candle;
  }
  fresh.resize(kept);
  if (stored.empty() || fresh.empty()) return std::move(stored.empty() ? fresh : stored);
  std::vector<Candle> all;
  reserve_candles(all, stored.size() + fresh.size());
  std::ranges::merge(stored, fresh, std::back_inserter(all), {}, &Candle::time, &Candle::time);
  return all;
}

/// The new contents of a file. Only the blocks that the new candles touch are compressed again.
class Rewrite {
 public:
  Rewrite(std::optional<SeriesFile> old, CandleRun run, Reading& reading)
      : index{run.pair, run.timeframe} {
    if (!old) {
      append_candles(run.candles);
      return;
    }
    const SeriesIndex& before = old->index();
    if (before.pair != run.pair || before.timeframe != run.timeframe) {
      throw InputError("{}: its file in the store holds {}; give --pair another name", run.pair,
                       before.pair);
    }
    index.asked = before.asked;
    std::size_t block = 0;
    const auto keep_while = [&](const auto& is_untouched) {
      for (; block < before.blocks.size() && is_untouched(before.blocks[block]); ++block) {
        index.blocks.push_back(before.blocks[block]);
        packed.push_back(old->packed_block(block));
      }
    };
    if (!run.candles.empty()) {
      const Millis first = run.candles.front().time - run.timeframe / 2;
      const Millis last = run.candles.back().time + run.timeframe / 2;
      // A short block just before the new candles is rewritten too, or each small update would
      // leave one behind.
      const auto next = std::ranges::lower_bound(before.blocks, first, {}, &BlockEntry::last);
      const auto touched =
          next > before.blocks.begin() && next[-1].count < candles_a_block ? next - 1 : next;
      keep_while([&](const BlockEntry& entry) { return &entry < std::to_address(touched); });
      TimeSpan span{block < before.blocks.size() ? std::min(first, touched->first) : first,
                    last + 1};
      for (; block < before.blocks.size() && before.blocks[block].first <= last; ++block)
        span.to = std::max(span.to, before.blocks[block].last + 1);
      std::vector<Candle> stored = old->read(span);
      refuse_overlaps(stored, run, reading);
      run.candles = merged(std::move(stored), std::move(run.candles));
      put_in_order(run.candles, reading);
      append_candles(run.candles);
    }
    keep_while([](const BlockEntry& /*entry*/) { return true; });
  }

  SeriesIndex index;
  std::vector<std::string> packed;

 private:
  void append_candles(std::span<const Candle> candles) {
    while (!candles.empty()) {
      const auto block = candles.first(std::min(candles.size(), candles_a_block));
      packed.push_back(pack_block(block));
      index.blocks.push_back({block.front().time, block.back().time, block.size(),
                              packed.back().size(), fingerprint_of(block)});
      candles = candles.subspan(block.size());
    }
  }
};

}  // namespace

std::string source_of_text(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_.@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (text.empty() || text.size() > 200 || text.starts_with('.') ||
      !std::ranges::all_of(text, is_plain)) {
    throw InputError("{} is not a source's name; use letters, digits, - and _", excerpt(text));
  }
  return std::string(text);
}

fs::path Store::usual_folder() {
  const fs::path own = environment_variable("LOCKSTEP_STORE");
  if (!own.empty()) return absolute(own);
  const fs::path data = user_data_folder();
  return data.empty() ? data : data / "candles";
}

fs::path Store::file_of(std::string_view source, std::string_view pair, Millis timeframe) const {
  return folder_ / source / (file_stem_for(upper_case(pair), timeframe) += extension);
}

std::vector<StoredSeries> Store::list(std::string_view pair,
                                      std::vector<std::string>* faults) const {
  const std::string prefix(split(file_stem_for(upper_case(pair), 0), '-').front());
  std::vector<StoredSeries> all;
  for (const fs::path& source : entries_of(folder_)) {
    if (!is_directory(source)) continue;
    for (const fs::path& file : entries_of(source)) {
      if (file.extension() != extension ||
          (!pair.empty() && !file.filename().string().starts_with(prefix + '-')))
        continue;
      try {
        StoredSeries series{source.filename().string(), file, SeriesFile(file).index()};
        if (!series.index.blocks.empty()) all.push_back(std::move(series));
      } catch (const InputError& error) {
        if (faults == nullptr) throw;
        faults->emplace_back(error.what());
      }
    }
  }
  return all;
}

StoredSeries Store::find(std::string_view pair, std::optional<Millis> timeframe,
                         std::string_view source) const {
  std::vector<StoredSeries> found = list(pair);
  std::vector<std::string> held;
  held.reserve(found.size());
  for (const StoredSeries& series : found)
    held.push_back(
        fmt::format("{} from {}", format_duration(series.index.timeframe), series.source));
  std::erase_if(found, [&](const StoredSeries& series) {
    return (!source.empty() && series.source != source) ||
           (timeframe && *timeframe % series.index.timeframe != 0);
  });
  if (found.empty()) {
    throw InputError(
        "the store {} has no {}candles of {}{}; get them with `lockstep data download` or "
        "`lockstep data import`",
        folder_.string(), timeframe ? format_duration(*timeframe) + ' ' : "", excerpt(pair),
        held.empty() ? "" : " but " + join(held));
  }
  if (found.front().source != found.back().source) {
    throw InputError("the store has {} as {}; choose with {}", pair, join(held), "source"_option);
  }
  if (!timeframe && found.size() > 1)
    throw InputError("the store has {} as {}; choose with {}", pair, join(held),
                     "timeframe"_option);
  const auto length = [&](const StoredSeries& series) {
    const SeriesIndex& index = series.index;
    return (index.blocks.back().last + index.timeframe - index.blocks.front().first) /
           timeframe.value_or(1);
  };
  const auto longest = std::ranges::max_element(found, {}, [&](const StoredSeries& series) {
    return std::pair(length(series), series.index.timeframe);
  });
  const auto exact = std::ranges::find_if(
      found, [&](const StoredSeries& series) { return series.index.timeframe == timeframe; });
  if (exact == found.end()) return *longest;
  if (length(*longest) > length(*exact) + 1) {
    log_warning(
        "{}: the store's {} candles span less time than its {} ones; to make them of those, give "
        "{} {}",
        pair, format_duration(*timeframe), format_duration(longest->index.timeframe), "data"_option,
        longest->file.string());
  }
  return *exact;
}

std::size_t Store::add(std::string_view source, CandleRun run, Reading& reading,
                       std::vector<TimeSpan> asked, bool replaces) const {
  run.pair = upper_case(run.pair);
  const fs::path file = file_of(source, run.pair, run.timeframe);
  const FileLock lock = blaming("the store", [&] { return FileLock(file.parent_path(), ".lock"); });
  lock.wait();
  std::optional<SeriesFile> old;
  if (!replaces && exists(file)) old.emplace(file);
  const std::size_t before = old ? old->index().count() : 0;
  Rewrite next(std::move(old), std::move(run), reading);
  if (next.index.count() > most_candles)
    throw InputError("{} would hold more than {} candles", file.string(), most_candles);
  asked.insert(asked.end(), next.index.asked.begin(), next.index.asked.end());
  next.index.asked = united(std::move(asked));
  // All writers use one temporary name, so that the next overwrites what a crash has left.
  replace_durably(file, file.parent_path() / ".part", [&](std::ostream& out) {
    out << next.index.heading();
    for (const std::string& block : next.packed) out << block;
  });
  return next.index.count() - before;
}

}  // namespace lockstep
