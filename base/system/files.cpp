#include "base/system/files.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// Writes a file, and returns 0 or the errno of the failure.
int try_writing(const fs::path& file, const std::function<void(std::ostream&)>& write) {
  std::ofstream out(file);
  write(out);
  out.close();
  if (out) return 0;
  return errno != 0 ? errno : EIO;
}

[[noreturn]] void cannot_write(const fs::path& file, int cause) {
  throw std::system_error(cause, std::generic_category(), "cannot write " + file.string());
}

/// Writes the temporary file `partial`, and removes it again if that fails.
void write_partial(const fs::path& file, const fs::path& partial,
                   const std::function<void(std::ostream&)>& write) {
  try {
    if (const int cause = try_writing(partial, write)) cannot_write(file, cause);
  } catch (...) {
    std::error_code never_made;
    remove(partial, never_made);
    throw;
  }
}

void sync_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (cause != 0) cannot_write(path, cause);
}

}  // namespace

std::string read_bytes(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = file_size(file, error);
  if (!error) {
    std::string bytes(size, '\0');
    std::ifstream in(file);
    if (in.read(bytes.data(), std::ssize(bytes))) return bytes;
    error = {errno, std::generic_category()};
  }
  throw InputError("{}: cannot be read ({}); check the path", file.string(), error.message());
}

void write_file(const fs::path& file, const std::function<void(std::ostream&)>& write) {
  if (const int cause = try_writing(file, write)) cannot_write(file, cause);
}

void replace_file(const fs::path& file, const std::function<void(std::ostream&)>& write) {
  const fs::path partial = fmt::format("{}.{}.part", file.string(), gettid());
  write_partial(file, partial, write);
  rename(partial, file);
}

void replace_file(const fs::path& file, std::string_view bytes) {
  replace_file(file, [&](std::ostream& out) { out << bytes; });
}

void replace_durably(const fs::path& file, const fs::path& partial,
                     const std::function<void(std::ostream&)>& write) {
  write_partial(file, partial, write);
  rename_durably(partial, file);
}

void rename_durably(const fs::path& partial, const fs::path& name) {
  sync_to_disk(partial);
  rename(partial, name);
  sync_to_disk(absolute(name).parent_path());
}

FileLock::FileLock(const fs::path& folder, std::string_view name) {
  std::error_code error;
  create_directories(folder, error);
  if (!error) {
    file_.reset(std::fopen((folder / name).c_str(), "ae"));
    if (!file_) error.assign(errno, std::generic_category());
  }
  if (error == std::errc::no_space_on_device || error == std::errc::io_error)
    throw std::system_error(error, folder.string());
  if (error) {
    throw InputError("the folder {} cannot be used ({}); choose one that you can write to",
                     folder.string(), error.message());
  }
}

bool FileLock::take(bool waits) const {
  while (flock(fileno(file_.get()), waits ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) return false;
    if (errno != EINTR)
      throw std::system_error(errno, std::generic_category(), "cannot lock a folder");
  }
  return true;
}

}  // namespace lockstep
