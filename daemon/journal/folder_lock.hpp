#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

namespace lockstep {

/// Keeps a second daemon out of a state folder, which it creates if need be. The kernel releases it
/// however the process ends.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace lockstep
