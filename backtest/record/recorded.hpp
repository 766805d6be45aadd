// Reading what an earlier run recorded: its result, and the files that it was made from.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"
#include "data/store/spans.hpp"

namespace lockstep {

/// Reads a result's JSON, or an HTML report. What it returns has a `manifest` and a `digest`.
Json read_result(const std::filesystem::path& file);

/// Hands `use` the value at `key`. Whatever is wrong with it becomes an InputError with the key.
template <class Use>
void read_key(const Json& object, const char* key, const Use& use) {
  if (!object.contains(key)) throw InputError("{} is missing", key);
  blaming(key, [&] {
    try {
      use(object.at(key));
    } catch (const Json::exception& error) {
      const std::string_view message = error.what();
      throw InputError("{}", message.substr(message.find(' ') + 1));
    }
  });
}

/// Records a file's absolute `path` and its `hash`, which is null for a pipe. For a file of the
/// store, the hash covers only the candles within `stored`.
Json file_record(const std::filesystem::path& file, const TimeSpan& stored = {0, end_of_time});

/// Finds recorded files again, and notes those that have changed.
class FileFinder {
 public:
  /// A file is looked for by its name in `first_folders`, at its path, and then in `last_folder`.
  FileFinder(std::vector<std::filesystem::path> first_folders, std::filesystem::path last_folder,
             std::string advice = "give the folder that holds it with --look-in");

  /// Prefers a file with the recorded hash. Throws an InputError when no place has the file.
  std::filesystem::path find(const Json& record);

  /// A sentence for each file that was found, but not with its hash.
  const std::vector<std::string>& changes() const { return changes_; }

 private:
  std::vector<std::filesystem::path> first_folders_;
  std::filesystem::path last_folder_;
  std::string advice_;  ///< What the user is told to do about a file that is nowhere.
  std::vector<std::string> changes_;
};

}  // namespace lockstep
