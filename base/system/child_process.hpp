// Runs other programs. No shell is involved, so arguments need no quoting.
#pragma once

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// Returns an empty string if the variable is not set.
std::string environment_variable(const char* name);

/// The absolute path of an executable file: `name` itself if it has a slash, and else from PATH.
std::optional<std::filesystem::path> find_program(std::string_view name);

struct ChildResult {
  int status = 0;      ///< The exit status, or 128 plus the signal that ended it.
  std::string output;  ///< Standard output and standard error together.
};

/// Runs a program and waits for it. The first word is its absolute path. It runs in `folder`, which
/// is also its TMPDIR, and in the C locale, so that its messages can be parsed. `stop` kills it.
ChildResult run_child(std::vector<std::string> words, const std::filesystem::path& folder,
                      const std::stop_token& stop = {});

/// Quotes a path as a user must type it into a shell, for commands that messages suggest.
std::string shell_word(const std::filesystem::path& path);

}  // namespace lockstep
