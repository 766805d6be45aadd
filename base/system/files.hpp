// Reads, writes, atomically replaces and locks files.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

namespace lockstep {

/// Reads a whole regular file. Throws an InputError that names the file and the cause.
std::string read_bytes(const std::filesystem::path& file);

/// Writes directly to the file, which may be a pipe or a terminal.
void write_file(const std::filesystem::path& file, const std::function<void(std::ostream&)>& write);

/// Replaces a file atomically: a reader sees the old file or the whole new one, even when several
/// processes write at once.
void replace_file(const std::filesystem::path& file,
                  const std::function<void(std::ostream&)>& write);
void replace_file(const std::filesystem::path& file, std::string_view bytes);

/// Like replace_file(), but it also survives a power cut. `partial` is a temporary name in the same
/// folder, which no other writer may use.
void replace_durably(const std::filesystem::path& file, const std::filesystem::path& partial,
                     const std::function<void(std::ostream&)>& write);

/// Renames a finished file or folder, and syncs so that the result survives a power cut.
void rename_durably(const std::filesystem::path& partial, const std::filesystem::path& name);

/// A lock between processes, which ends with this object or with its process.
class FileLock {
 public:
  /// Makes the folder and the file, and does not lock yet. Throws an InputError when it cannot.
  FileLock(const std::filesystem::path& folder, std::string_view name);

  /// Returns false if the lock is held elsewhere.
  bool try_taking() const { return take(false); }
  void wait() const { take(true); }

 private:
  bool take(bool waits) const;

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace lockstep
