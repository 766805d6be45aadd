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

  static Source read(const std::filesystem::path& main,
                     const std::vector<std::filesystem::path>& names);
  /// Hashes the same relative names afresh, from the folder of `other_main`.
  Source read_again(const std::filesystem::path& other_main) const;

  /// A hash of the files' contents and of build_id(). It does not depend on where the files lie.
  std::string code_id() const;
};

}  // namespace lockstep
