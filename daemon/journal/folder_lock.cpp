#include "daemon/journal/folder_lock.hpp"

#include <cerrno>
#include <system_error>

#include <sys/file.h>

#include "base/error.hpp"

namespace lockstep {

FolderLock::FolderLock(const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (!error) {
    file_.reset(std::fopen((folder / "lock").c_str(), "ae"));
    if (!file_) error.assign(errno, std::generic_category());
  }
  if (error) {
    throw InputError("the state folder {} cannot be used ({}); choose one that you can write to",
                     folder.string(), error.message());
  }
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) {
    throw std::system_error(errno, std::generic_category(), "cannot lock " + folder.string());
  }
  throw std::runtime_error(
      fmt::format("another daemon is using the state folder {}; stop it, or choose another folder",
                  folder.string()));
}

}  // namespace lockstep
