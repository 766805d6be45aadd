#pragma once

#include <filesystem>

#include "base/system/files.hpp"

namespace lockstep {

/// Keeps a second daemon out of a state folder, which it creates if need be, and makes private. The
/// kernel releases it however the process ends.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);

  /// Asking takes the lock for an instant, in which no daemon can start there.
  static bool is_held(const std::filesystem::path& folder);

 private:
  FileLock lock_;
};

}  // namespace lockstep
