// Has Python turn a strategy's file into a C++ header. The code that does it, in python/lockstep/,
// is carried by the program and needs only Python's standard library.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/embedded.hpp"

namespace lockstep {

/// A strategy's path as users write it: FILE, or FILE.py:Class,key=value.
struct StrategyPath {
  std::filesystem::path file;
  std::string selection;  ///< What follows the colon.

  static StrategyPath of(const std::filesystem::path& text);
};

/// Whether the file is Python, or the header that the Python package has made of a class.
bool is_python(const std::filesystem::path& file);

struct Translation {
  std::string header;
  std::vector<std::filesystem::path> files;  ///< What was read, relative to the main file's folder.
};

/// `main` is the absolute path of `given`. A strategy that is refused throws an InputError.
Translation translate(const std::filesystem::path& given, const std::filesystem::path& main,
                      const std::string& selection);

/// Makes translate() run this interpreter, and not the one on PATH, unless LOCKSTEP_PYTHON is set.
void use_python(std::filesystem::path interpreter);

EmbeddedFiles python_files();
/// A hash of those files.
const std::string& translator_id();

}  // namespace lockstep
