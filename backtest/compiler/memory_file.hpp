#pragma once

#include <filesystem>
#include <string_view>

#include <sys/types.h>

namespace lockstep {

/// A file that exists only in memory, so that a library can be loaded or a program run even where
/// every writable folder forbids execution.
class MemoryFile {
 public:
  MemoryFile(std::string_view bytes, mode_t permissions);
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  std::filesystem::path path() const;
  /// Keeps the file until the process ends, and returns its path.
  std::filesystem::path release();

 private:
  int descriptor_;
};

}  // namespace lockstep
