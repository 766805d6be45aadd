#include "base/system/output_file.hpp"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <set>
#include <system_error>

#include <unistd.h>

#include "base/error.hpp"
#include "base/system/files.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// A pipe, a terminal or a link such as /dev/stdout must be written to, and not replaced.
bool is_written_in_place(const fs::path& path) {
  const fs::file_status status = fs::symlink_status(path);
  return exists(status) && !is_regular_file(status);
}

fs::path destination_of(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = weakly_canonical(absolute(path), error);
  return error ? absolute(path) : resolved;
}

/// SQLite keeps a database's latest changes in files beside it, with these endings.
fs::path without_log_ending(const fs::path& path) {
  const std::string& name = path.native();
  for (const std::string_view ending : {"-wal", "-shm", "-journal"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return path;
}

bool is_database(const fs::path& path) {
  std::string first_word;
  std::error_code out_of_reach;
  if (is_regular_file(path, out_of_reach)) std::ifstream(path) >> std::setw(6) >> first_word;
  return first_word == "SQLite";
}

}  // namespace

void check_output(const fs::path& path, std::span<const fs::path> inputs) {
  if (path.empty()) return;
  const fs::path place = destination_of(path);
  for (const fs::path& input : inputs) {
    std::error_code one_is_missing;
    if (equivalent(path, input, one_is_missing) ||
        (!input.empty() && !exists(input, one_is_missing) && place == destination_of(input))) {
      throw InputError("{} is also an input; choose another name for the output", path.string());
    }
  }
  if (is_directory(path)) throw InputError("{} is a folder; name a file", path.string());
  if (is_database(path) || is_database(without_log_ending(place))) {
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
    if (!taken.insert(without_log_ending(destination_of(path))).second) {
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
