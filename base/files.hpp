#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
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

}  // namespace lockstep
