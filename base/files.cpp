#include "base/files.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include <unistd.h>

#include "base/error.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// The errno of a failure, or 0.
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
  if (const int cause = try_writing(partial, write)) {
    std::error_code never_made;
    remove(partial, never_made);
    cannot_write(file, cause);
  }
  rename(partial, file);
}

void replace_file(const fs::path& file, std::string_view bytes) {
  replace_file(file, [&](std::ostream& out) { out << bytes; });
}

}  // namespace lockstep
