#include "data/files/folder.hpp"

#include <algorithm>
#include <map>

#include "base/option_name.hpp"
#include "base/time/time.hpp"
#include "data/files/file_name.hpp"
#include "data/formats/candle_csv.hpp"
#include "data/formats/candle_file.hpp"
#include "data/formats/candle_json.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

std::string name_some(const Paths& files) {
  return fmt::format("{} ({}{})", counted(files.size(), "file"),
                     excerpt(files.front().filename().string()),
                     files.size() > 1 ? " and others" : "");
}

bool begins_as_candles(const fs::path& file) {
  if (kind_of(file) != FileKind::text) return true;
  TextSource text(file);
  if (begins_as_json(text.ahead())) return holds_candle_json(std::move(text));
  return begins_as_candle_csv(std::move(text));
}

/// Links to folders are not followed, since they can form a ring.
void list_files(const fs::path& folder, const Wanted& wanted, Paths& files,
                std::vector<Note>& notes) {
  std::error_code error;
  Paths own;
  Paths subfolders;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    const bool is_folder = entry.is_directory(error);
    if (!is_folder) own.push_back(entry.path());
    if (is_folder && !entry.is_symlink() && entry.path().filename() != stored_marks_folder)
      subfolders.push_back(entry.path());
    error.clear();
  }
  if (error) throw InputError("{}: cannot be listed ({})", folder.string(), error.message());
  const auto holds_none = [&](const fs::path& file) {
    if (!may_hold_candles(file) || must_hold_candles(file) || begins_as_candles(file)) return false;
    notes.push_back({file.string(), "holds no candles, and was passed over"});
    return true;
  };
  std::erase_if(own, holds_none);
  files.insert(files.end(), own.begin(), own.end());
  // freqtrade keeps futures below spot pairs, and they are seldom meant together.
  const bool goes_deeper = !wanted.pairs.empty() || std::ranges::none_of(own, may_hold_candles);
  for (const fs::path& subfolder : subfolders) {
    if (goes_deeper)
      list_files(subfolder, wanted, files, notes);
    else
      notes.push_back(
          {subfolder.string(),
           fmt::format("passed over, as the folder above has candle files; name it, or give {}",
                       "pairs"_option)});
  }
}

}  // namespace

std::optional<Millis> best_timeframe(std::span<const Millis> offered, Millis wanted) {
  std::optional<Millis> best;
  for (const Millis timeframe : offered) {
    if (wanted % timeframe == 0 && timeframe > best) best = timeframe;
  }
  return best;
}

bool must_hold_candles(const fs::path& file) {
  // HistData puts a report beside each file, under the same name.
  return lower_case(file.extension().string()) != ".txt" && timeframe_in_name(file).has_value();
}

Paths choose_by_name(Paths names, const Wanted& wanted, Reading& container) {
  std::ranges::sort(names);
  const auto drop = [&](const char* why, bool is_warning, const auto& is_unwanted) {
    Paths dropped;
    std::ranges::copy_if(names, std::back_inserter(dropped), is_unwanted);
    std::erase_if(names, is_unwanted);
    if (!dropped.empty())
      container.notes.push_back(
          {container.name, fmt::format("passed over {} {}", name_some(dropped), why), is_warning});
  };
  // The marks and the funding beside a perpetual's candles are read with them, so they get no note.
  const auto goes_with_candles = [](const fs::path& name) {
    return data_kind_of(name) == DataKind::marks || data_kind_of(name) == DataKind::funding;
  };
  if (!wanted.takes_marks && !std::ranges::all_of(names, goes_with_candles))
    std::erase_if(names, goes_with_candles);
  drop("of other kinds", false, [&](const fs::path& name) {
    const DataKind kind = data_kind_of(name);
    const bool is_wanted =
        kind == DataKind::candles || (wanted.takes_marks && kind == DataKind::marks);
    return name.filename().string().starts_with('.') || !is_wanted ||
           (!has_readable_extension(name) && !timeframe_in_name(name));
  });
  drop("in a format that is not read", true, std::not_fn(has_readable_extension));
  drop("of other pairs", false, [&](const fs::path& name) {
    const bool may_be_any = lower_case(name.extension().string()) == ".zip" && !pair_in_name(name);
    return !wanted.pairs.empty() && !may_be_any &&
           std::ranges::count(wanted.pairs, upper_case(pair_of_file(name)), upper_case) == 0;
  });
  if (!wanted.timeframe) return names;
  std::map<std::string, std::vector<Millis>> offered;
  for (const fs::path& name : names) {
    if (const auto timeframe = timeframe_in_name(name))
      offered[pair_of_file(name)].push_back(*timeframe);
  }
  const bool is_resampled = std::ranges::any_of(offered, [&](const auto& pair) {
    return best_timeframe(pair.second, *wanted.timeframe) != wanted.timeframe;
  });
  drop("of other timeframes", is_resampled, [&](const fs::path& name) {
    const auto timeframe = timeframe_in_name(name);
    const auto best = best_timeframe(offered[pair_of_file(name)], *wanted.timeframe);
    // If no timeframe fits, the files are kept, so that the pair is refused instead of silently
    // lost.
    return timeframe && best && timeframe != best;
  });
  return names;
}

Paths expand_folders(std::span<const fs::path> paths, const Wanted& wanted,
                     std::vector<Note>& notes) {
  const auto goes_with_candles = [](const fs::path& file) {
    const DataKind kind = data_kind_of(file);
    return kind == DataKind::marks || kind == DataKind::funding;
  };
  const bool has_candles = !std::ranges::all_of(paths, goes_with_candles);
  Paths files;
  for (const fs::path& path : paths) {
    std::error_code out_of_reach;
    if (!is_directory(path, out_of_reach)) {
      if (has_candles && goes_with_candles(path))
        notes.push_back(
            {path.string(), "holds marks or funding, and is not read as candles", false});
      else
        files.push_back(path);
      continue;
    }
    Reading folder{.name = path.string()};
    Paths found;
    list_files(path, wanted, found, notes);
    found = choose_by_name(std::move(found), wanted, folder);
    if (found.empty()) {
      throw InputError("{}: the folder has no candle file{}", path.string(),
                       wanted.pairs.empty() ? "" : " of " + join(wanted.pairs, " or "));
    }
    files.insert(files.end(), found.begin(), found.end());
    notes.insert(notes.end(), folder.notes.begin(), folder.notes.end());
  }
  return files;
}

}  // namespace lockstep
