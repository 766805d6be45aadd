#include "cli/output_file.hpp"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <set>
#include <system_error>

#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// A pipe, a terminal or a link such as /dev/stdout must be written to, and not replaced.
bool is_written_in_place(const fs::path& path) {
  const fs::file_status status = fs::symlink_status(path);
  return exists(status) && !is_regular_file(status);
}

bool is_database(const fs::path& path) {
  std::string first_word;
  if (!is_written_in_place(path)) std::ifstream(path) >> std::setw(6) >> first_word;
  return first_word == "SQLite";
}

}  // namespace

void check_output(const fs::path& path, std::span<const fs::path> inputs) {
  if (path.empty()) return;
  for (const fs::path& input : inputs) {
    std::error_code one_is_missing;
    if (equivalent(path, input, one_is_missing)) {
      throw InputError("{} is also an input; choose another name for the output", path.string());
    }
  }
  if (is_directory(path)) throw InputError("{} is a folder; name a file", path.string());
  if (is_database(path)) {
    throw InputError(
        "{} is a study, a journal or another database; choose another name for the output",
        path.string());
  }
  const fs::path needed = is_written_in_place(path) ? path : absolute(path).parent_path();
  if (access(needed.c_str(), W_OK) != 0) {
    throw InputError("{} cannot be written ({}); choose another path", path.string(),
                     std::generic_category().message(errno));
  }
}

void check_outputs(std::span<const fs::path> paths, std::span<const fs::path> inputs) {
  std::set<fs::path> taken;
  for (const fs::path& path : paths) {
    check_output(path, inputs);
    if (path.empty() || is_other(path)) continue;
    if (!taken.insert(weakly_canonical(absolute(path))).second) {
      throw InputError("{} is named for two outputs; give each its own file", path.string());
    }
  }
}

void write_output(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (path.empty()) return;
  if (is_written_in_place(path)) {
    write_file(path, write);
  } else {
    replace_file(path, write);
  }
}

void write_new_file(const fs::path& path, const std::string& text) {
  std::FILE* const file = std::fopen(path.c_str(), "wx");
  if (file == nullptr && errno == EEXIST) {
    throw InputError("{} exists already; choose another name", path.string());
  }
  if (file == nullptr) {
    throw InputError("{} cannot be written ({}); choose another path", path.string(),
                     std::generic_category().message(errno));
  }
  const bool written = std::fputs(text.c_str(), file) >= 0;
  if (std::fclose(file) == 0 && written) return;
  const int cause = errno;
  remove(path);
  throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
}

}  // namespace lockstep
