#include "data/formats/text/bytes.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <zlib.h>

#include "base/error.hpp"

namespace lockstep {
namespace {

class FileBytes final : public ByteSource {
 public:
  explicit FileBytes(const std::filesystem::path& path)
      : file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) {
      throw InputError("cannot be opened ({}); check the path",
                       std::generic_category().message(errno));
    }
    std::error_code is_pipe;
    const std::uintmax_t size = file_size(path, is_pipe);
    if (!is_pipe) size_ = size;
  }

  std::size_t read(std::span<char> room) override {
    const int count = gzread(file_.get(), room.data(), static_cast<unsigned>(room.size()));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) {
      throw InputError("cannot be read ({}); give a file", std::generic_category().message(errno));
    }
    if (status != Z_OK) {
      throw InputError("the gzip data is {}; copy or download the file again",
                       status == Z_BUF_ERROR ? "cut short" : "damaged");
    }
    unpacked_ += count;
    check_unpacked_size(unpacked_, size_ > 0 ? position() : unpacked_);
    return count;
  }

  double share_read() const override {
    return size_ == 0 ? 0
                      : std::min(1.0, static_cast<double>(position()) / static_cast<double>(size_));
  }

 private:
  std::uint64_t position() const { return std::max<z_off_t>(0, gzoffset(file_.get())); }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::uint64_t size_ = 0;
  std::uint64_t unpacked_ = 0;
};

class MemoryBytes final : public ByteSource {
 public:
  explicit MemoryBytes(std::string_view bytes) : bytes_(bytes) {}

  std::size_t read(std::span<char> room) override {
    const std::size_t count = bytes_.copy(room.data(), room.size(), position_);
    position_ += count;
    return count;
  }

  double share_read() const override {
    return bytes_.empty() ? 0 : static_cast<double>(position_) / static_cast<double>(bytes_.size());
  }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace

void check_unpacked_size(std::uint64_t unpacked, std::uint64_t packed) {
  constexpr std::uint64_t always_allowed = std::uint64_t{32} << 20U;
  if (unpacked > most_unpacked_bytes) {
    throw InputError("holds more than {} GiB; split it", most_unpacked_bytes >> 30U);
  }
  if (unpacked > always_allowed && unpacked / most_growth > packed) {
    throw InputError(
        "unpacks to more than {} times its size, which candles do not; is this the right file?",
        most_growth);
  }
}

std::unique_ptr<ByteSource> open_bytes(const std::filesystem::path& file) {
  return std::make_unique<FileBytes>(file);
}

std::unique_ptr<ByteSource> bytes_in_memory(std::string_view bytes) {
  return std::make_unique<MemoryBytes>(bytes);
}

}  // namespace lockstep
