#include "backtest/compiler/memory_file.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace lockstep {

MemoryFile::MemoryFile(std::string_view bytes, mode_t permissions)
    : descriptor_(memfd_create("lockstep-strategy", MFD_CLOEXEC)) {
  // A program cannot be run while its path is open for writing, so this writes to the descriptor.
  if (descriptor_ >= 0 && fchmod(descriptor_, permissions) == 0 &&
      write(descriptor_, bytes.data(), bytes.size()) == std::ssize(bytes)) {
    return;
  }
  const int cause = errno;
  if (descriptor_ >= 0) close(descriptor_);
  throw std::system_error(cause, std::generic_category(), "cannot load a strategy into memory");
}

MemoryFile::~MemoryFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::filesystem::path MemoryFile::path() const {
  return fmt::format("/proc/self/fd/{}", descriptor_);
}

std::filesystem::path MemoryFile::release() {
  std::filesystem::path kept = path();
  descriptor_ = -1;
  return kept;
}

}  // namespace lockstep
