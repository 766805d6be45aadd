#pragma once

#include <filesystem>
#include <string_view>

#include <sys/types.h>

namespace lockstep {

/// A copy of a library or a program. It can be loaded or run where no writable folder allows that.
class MemoryFile {
 public:
  MemoryFile(std::string_view bytes, mode_t permissions);
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  std::filesystem::path path() const;
  /// Keeps it for as long as the process lives, and returns its path.
  std::filesystem::path release();

 private:
  int descriptor_;
};

}  // namespace lockstep
