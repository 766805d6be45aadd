#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

namespace lockstep {

/// All of a regular file. Throws an InputError that names it and the cause.
std::string read_bytes(const std::filesystem::path& file);

/// Straight into the file, which may be a pipe or a terminal.
void write_file(const std::filesystem::path& file, const std::function<void(std::ostream&)>& write);

/// A reader sees the old file or all of the new one, also when processes write at once.
void replace_file(const std::filesystem::path& file,
                  const std::function<void(std::ostream&)>& write);
void replace_file(const std::filesystem::path& file, std::string_view bytes);

/// The same through a power cut. No other writer may use `partial`, which is in the same folder.
void replace_durably(const std::filesystem::path& file, const std::filesystem::path& partial,
                     const std::function<void(std::ostream&)>& write);

/// Gives a finished file or folder its name, through a power cut.
void rename_durably(const std::filesystem::path& partial, const std::filesystem::path& name);

/// A lock between processes, which ends with this object or with its process.
class FileLock {
 public:
  /// Makes the folder and the file, and does not lock yet. Throws an InputError when it cannot.
  FileLock(const std::filesystem::path& folder, std::string_view name);

  /// False when another holds it.
  bool try_taking() const { return take(false); }
  void wait() const { take(true); }

 private:
  bool take(bool waits) const;

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace lockstep
