#include "daemon/journal/folder_lock.hpp"

#include <cerrno>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "daemon/api/access_files.hpp"
#include "daemon/journal/schema.hpp"
#include "daemon/runtime/state_folder.hpp"

namespace lockstep {
namespace {

constexpr std::string_view lock_name = "lock";

FileLock open_lock(const std::filesystem::path& folder) {
  create_private_folder(folder);
  create_private_file(folder / lock_name);
  return blaming("state", [&] { return FileLock(folder, lock_name); });
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder) : lock_(open_lock(folder)) {
  if (!lock_.try_taking()) {
    throw std::runtime_error(fmt::format(
        "another daemon is using the state folder {}; stop it, or choose another folder",
        folder.string()));
  }
  // An address that a killed daemon has left may be another program's by now.
  withdraw_address(folder);
  // SQLite gives its side files the mode of the journal.
  create_private_file(journal_file(folder));
  if (make_private(folder))
    log_info("the state in {} was open to other users, and is now private", folder.string());
}

bool FolderLock::is_held(const std::filesystem::path& folder) {
  const int descriptor = open((folder / lock_name).c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_taken = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(descriptor);
  return is_taken;
}

}  // namespace lockstep
