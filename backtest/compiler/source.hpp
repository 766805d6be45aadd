#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lockstep {

/// A user's strategy, as it stood when it was read.
struct Source {
  struct File {
    std::filesystem::path name;  ///< From the folder of the main file.
    std::string hash;            ///< Empty for one that could not be read.

    bool operator==(const File&) const = default;
  };

  std::filesystem::path main;  ///< Absolute.
  std::vector<File> files;     ///< The main file, and all that it includes but libraries.

  static Source read(const std::filesystem::path& main,
                     const std::vector<std::filesystem::path>& names);
  /// The same files, as they are now around another main file, or this one.
  Source read_again(const std::filesystem::path& other_main) const;

  /// A hash of the files' contents and the recipe. Where they lie plays no part.
  std::string code_id() const;
};

}  // namespace lockstep
