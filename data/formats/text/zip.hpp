#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "data/formats/text/bytes.hpp"

struct archive;

namespace lockstep {

/// Goes through the files of a zip archive. Nothing is written to disk.
class Zip {
 public:
  static Zip of_file(const std::filesystem::path& file);
  /// `bytes` must outlive the result.
  static Zip in_memory(std::string_view bytes);

  /// Moves to the next file, and returns its name.
  std::optional<std::string> next();
  /// The current file's bytes, which can be read until next() is called again.
  std::unique_ptr<ByteSource> open() const;

 private:
  explicit Zip(std::uint64_t size);

  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::uint64_t size_;
  std::uint64_t member_size_ = 0;
};

}  // namespace lockstep
