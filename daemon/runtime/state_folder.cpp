#include "daemon/runtime/state_folder.hpp"

#include <algorithm>
#include <array>
#include <ostream>
#include <system_error>

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/files.hpp"
#include "daemon/epochs/settings.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// The wildcards also cover SQLite's side files, and what an interrupted write has left.
constexpr std::array own_files{"journal.sqlite*", "journal.format*.sqlite*",
                               "api.token*",      "api.address*",
                               "alerts.json*",    "bans.json*",
                               "field.json*",     "lock",
                               "reserve"};

/// Kept modules are named by their hash. The user's own strategies may lie in the same folder.
bool is_kept_module(const fs::path& file) {
  constexpr std::size_t shortest_id = 16;
  const std::string name = file.filename();
  const std::size_t id_end = name.find_first_not_of("0123456789abcdef");
  return id_end >= shortest_id && id_end == name.find(".so") && id_end != std::string::npos;
}

bool is_own_file(const fs::path& file) {
  return std::ranges::any_of(own_files, [&](const char* pattern) {
    return fnmatch(pattern, file.filename().c_str(), 0) == 0;
  });
}

class Tightener {
 public:
  /// Returns false when the folder holds anything that is not Lockstep's.
  bool tighten_folder(const fs::path& folder, bool is_of_modules) {
    bool is_dedicated = true;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
         entry.increment(error)) {
      const fs::path& path = entry->path();
      if (is_of_modules ? is_kept_module(path) : is_own_file(path)) {
        tighten(path);
      } else if (path != kept_modules(folder) || entry->is_symlink(error) ||
                 !tighten_folder(path, true)) {
        is_dedicated = false;
      }
    }
    if (!is_dedicated || error) return false;
    // With the dot, a state folder that is a symbolic link is followed.
    tighten(folder / ".");
    return true;
  }

  bool has_changed() const { return has_changed_; }

 private:
  void tighten(const fs::path& path) {
    constexpr mode_t of_others = S_IRWXG | S_IRWXO;
    struct stat facts{};
    // The sticky bit marks a folder that is meant to be shared, as /tmp is.
    if (lstat(path.c_str(), &facts) != 0 || S_ISLNK(facts.st_mode) || facts.st_uid != geteuid() ||
        (facts.st_mode & S_ISVTX) != 0 || (facts.st_mode & of_others) == 0)
      return;
    if (chmod(path.c_str(), facts.st_mode & S_IRWXU) == 0) has_changed_ = true;
  }

  bool has_changed_ = false;
};

}  // namespace

void create_private_folder(const fs::path& folder) {
  const fs::path name = folder.has_filename() ? folder : folder.parent_path();
  std::error_code shows_later;
  create_directories(name.parent_path(), shows_later);
  if (mkdir(name.c_str(), S_IRWXU) == 0) chmod(name.c_str(), S_IRWXU);
}

void create_private_file(const fs::path& file) {
  constexpr mode_t mode = S_IRUSR | S_IWUSR;
  // Closing a file that is already there would drop the locks that SQLite holds on it.
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) return;
  fchmod(descriptor, mode);
  close(descriptor);
}

void replace_private_file(const fs::path& file, std::string_view text) {
  const fs::path partial = file.string() + ".partial";
  remove(partial);
  create_private_file(partial);
  replace_durably(file, partial, [&](std::ostream& out) { out << text; });
}

bool make_private(const fs::path& state_folder) {
  Tightener tightener;
  tightener.tighten_folder(state_folder, false);
  return tightener.has_changed();
}

}  // namespace lockstep
