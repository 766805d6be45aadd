#include "data/formats/text/zip.hpp"

#include <algorithm>

#include <archive.h>
#include <archive_entry.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

[[noreturn]] void refuse(archive* zip) {
  const char* const cause = archive_error_string(zip);
  throw InputError("the zip cannot be read ({}); copy or download the file again",
                   cause == nullptr ? "it is cut short or damaged" : excerpt(trim(cause)));
}

class MemberBytes final : public ByteSource {
 public:
  MemberBytes(archive* zip, std::uint64_t zip_size, std::uint64_t size)
      : zip_(zip), zip_size_(zip_size), size_(size) {
    check_unpacked_size(size, zip_size);
  }

  std::size_t read(std::span<char> room) override {
    std::size_t filled = 0;
    while (filled < room.size()) {
      const la_ssize_t count = archive_read_data(zip_, &room[filled], room.size() - filled);
      if (count < 0) refuse(zip_);
      if (count == 0) break;
      filled += count;
    }
    unpacked_ += filled;
    // The size that the zip declared may be false.
    check_unpacked_size(unpacked_, zip_size_);
    return filled;
  }

  double share_read() const override {
    return size_ == 0 ? 0
                      : std::min(1.0, static_cast<double>(unpacked_) / static_cast<double>(size_));
  }

 private:
  archive* zip_;
  std::uint64_t zip_size_;
  std::uint64_t size_;
  std::uint64_t unpacked_ = 0;
};

}  // namespace

Zip::Zip(std::uint64_t size) : archive_(archive_read_new(), archive_read_free), size_(size) {
  if (!archive_) throw std::bad_alloc();
  // The seekable reader needs the directory at the end, so a zip that is cut short cannot pass for
  // a whole one.
  archive_read_support_format_zip_seekable(archive_.get());
}

Zip Zip::of_file(const std::filesystem::path& file) {
  constexpr std::size_t block = 1U << 16U;
  Zip zip(file_size(file));
  if (archive_read_open_filename(zip.archive_.get(), file.c_str(), block) != ARCHIVE_OK)
    refuse(zip.archive_.get());
  return zip;
}

Zip Zip::in_memory(std::string_view bytes) {
  Zip zip(bytes.size());
  if (archive_read_open_memory(zip.archive_.get(), bytes.data(), bytes.size()) != ARCHIVE_OK)
    refuse(zip.archive_.get());
  return zip;
}

std::optional<std::string> Zip::next() {
  for (;;) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    // A warning is about a name that the locale cannot hold.
    if (status < ARCHIVE_WARN) refuse(archive_.get());
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    member_size_ = std::max<la_int64_t>(0, archive_entry_size(entry));
    const char* const name = archive_entry_pathname(entry);
    return name == nullptr ? "unnamed.csv" : name;
  }
}

std::unique_ptr<ByteSource> Zip::open() const {
  return std::make_unique<MemberBytes>(archive_.get(), size_, member_size_);
}

}  // namespace lockstep
