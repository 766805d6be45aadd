#include "cli/support/freqtrade/user_data.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/support/freqtrade/strategy_source.hpp"

namespace lockstep::freqtrade {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code out_of_reach;
  return is_directory(path, out_of_reach);
}

/// Returns the folder that a setting names, if it is there. freqtrade takes paths from where it is
/// started, which is most likely at or above its configuration. One that is absent may be a path
/// inside a container, and stays among the unused settings.
fs::path named_folder(ConfigFile& config, const std::string& key) {
  const Json name = config.find(key);
  if (!name.is_string()) return {};
  const fs::path& own = config.folder();
  for (const fs::path& start :
       {own, own.parent_path(), own.parent_path().parent_path(), fs::current_path()}) {
    if (!is_folder(start / name.get<std::string>())) continue;
    config.use(key);
    return (start / name.get<std::string>()).lexically_normal();
  }
  return {};
}

fs::path user_data_folder(ConfigFile& config) {
  if (fs::path named = named_folder(config, "user_data_dir"); !named.empty()) return named;
  const fs::path& own = config.folder();
  for (const fs::path& folder : {own / "user_data", own, own.parent_path() / "user_data",
                                 own.parent_path(), fs::current_path() / "user_data"}) {
    const bool is_named_so = folder.filename() == "user_data" && is_folder(folder);
    if (is_named_so || is_folder(folder / "strategies")) return folder;
  }
  return own / "user_data";
}

/// Returns the files that define the class, of those that lie nearest to the top of `folder`.
std::vector<std::string> files_defining(const fs::path& folder, const std::string& name) {
  std::map<int, std::vector<std::string>> by_depth;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                              error);
       entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const fs::path& file = entry->path();
    if (file.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (file.extension() == ".py" && entry->is_regular_file(error) &&
               StrategySource(file, name).has_class()) {
      by_depth[entry.depth()].push_back(file.string());
    }
  }
  return by_depth.empty() ? std::vector<std::string>() : by_depth.begin()->second;
}

}  // namespace

fs::path find_strategy_file(ConfigFile& config, const std::string& name) {
  config.use("recursive_strategy_search");
  std::vector<std::string> searched;
  for (const fs::path& folder :
       {named_folder(config, "strategy_path"), user_data_folder(config) / "strategies"}) {
    if (folder.empty()) continue;
    searched.push_back(folder.string());
    std::vector<std::string> files = files_defining(folder, name);
    if (files.size() == 1) return files.front();
    if (files.empty()) continue;
    std::ranges::sort(files);
    throw InputError("{} each define {}; choose with --strategy FILE.py:{}", join(files, " and "),
                     name, name);
  }
  throw InputError("no file in {} defines the class {}; give its file with --strategy FILE.py",
                   join(searched, " or "), excerpt(name));
}

fs::path find_candle_folder(ConfigFile& config, const std::string& exchange) {
  fs::path folder = named_folder(config, "datadir");
  if (folder.empty()) folder = user_data_folder(config) / "data" / exchange;
  return is_folder(folder) ? folder : fs::path();
}

}  // namespace lockstep::freqtrade
