#include "daemon/journal/disk_reserve.hpp"

#include <system_error>

#include <fcntl.h>
#include <unistd.h>

namespace lockstep {
namespace {

constexpr std::uintmax_t reserve_size = std::uintmax_t{16} << 20U;

}  // namespace

DiskReserve::DiskReserve(const std::filesystem::path& folder) : file_(folder / "reserve") {
  std::error_code absent;
  held_ = file_size(file_, absent) == reserve_size;
}

void DiskReserve::claim() {
  std::error_code unknown;
  if (held_ || space(file_.parent_path(), unknown).available < 3 * reserve_size) return;
  const int descriptor = open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return;
  held_ = posix_fallocate(descriptor, 0, reserve_size) == 0;
  close(descriptor);
  if (!held_) release();
}

bool DiskReserve::release() {
  held_ = false;
  std::error_code stays;
  return remove(file_, stays);
}

}  // namespace lockstep
