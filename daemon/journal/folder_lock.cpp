#include "daemon/journal/folder_lock.hpp"

#include "base/error.hpp"

namespace lockstep {

FolderLock::FolderLock(const std::filesystem::path& folder)
    : lock_(blaming("state", [&] { return FileLock(folder, "lock"); })) {
  if (lock_.try_taking()) return;
  throw std::runtime_error(
      fmt::format("another daemon is using the state folder {}; stop it, or choose another folder",
                  folder.string()));
}

}  // namespace lockstep
