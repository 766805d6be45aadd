// Running other programs. No shell is involved, so every argument stays the text that it is.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// Empty when it is not set.
std::string environment_variable(const char* name);

/// The absolute path of an executable file: `name` itself if it has a slash, and else from PATH.
std::optional<std::filesystem::path> find_program(std::string_view name);

struct ChildResult {
  int status = 0;      ///< Its exit status, or 128 + the signal that ended it.
  std::string output;  ///< Both streams.
};

/// Runs it in `folder`, which is also its TMPDIR, and in the C locale, so that its messages can be
/// parsed. The first word is an absolute path.
ChildResult run_child(std::vector<std::string> words, const std::filesystem::path& folder);

/// A path as a user must type it into a shell, for commands in messages.
std::string shell_word(const std::filesystem::path& path);

}  // namespace lockstep
