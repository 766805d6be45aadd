#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lockstep {

/// The files of a user's strategy, with the hashes that they had when they were read.
struct Source {
  struct File {
    std::filesystem::path name;  ///< Relative to the main file's folder.
    std::string hash;            ///< Empty if the file could not be read.

    bool operator==(const File&) const = default;
  };

  std::filesystem::path main;  ///< An absolute path.
  std::vector<File> files;     ///< The main file and the user's headers that it includes.
  // These two are empty unless it is Python.
  std::string selection;    ///< See StrategyPath.
  std::string translation;  ///< A hash of the header that it was turned into.

  static Source read(const std::filesystem::path& main,
                     const std::vector<std::filesystem::path>& names);
  /// Hashes the same relative names afresh, from the folder of `other_main`.
  Source read_again(const std::filesystem::path& other_main) const;

  /// A hash of build_id() and of the files' contents, or for Python of the translation. It does not
  /// depend on where the files lie.
  std::string code_id() const;

  /// The path and the selection, as a command takes them.
  std::filesystem::path named_at(const std::filesystem::path& file) const;
};

}  // namespace lockstep
