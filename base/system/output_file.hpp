// Writes the files that users ask for, without ever overwriting an input or a database.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>

namespace lockstep {

/// Throws an InputError, before any work is spent, for a path that cannot be written or is one of
/// the inputs. An empty path stands for no output.
void check_output(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs);

/// Checks each path as check_output() does, and refuses two that name the same file.
void check_outputs(std::span<const std::filesystem::path> paths,
                   std::span<const std::filesystem::path> inputs);

/// Replaces the file only once all of it is written. Does nothing for an empty path.
void write_output(const std::filesystem::path& path,
                  const std::function<void(std::ostream&)>& write);

/// Fails if anything has that name, even something that appears at the same moment.
void write_new_file(const std::filesystem::path& path, const std::string& text);

}  // namespace lockstep
