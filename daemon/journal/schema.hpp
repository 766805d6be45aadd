#pragma once

#include <filesystem>

#include "base/sqlite.hpp"

namespace lockstep {

std::filesystem::path journal_file(const std::filesystem::path& state_folder);

/// The file's format version, or 0 while it is empty. Throws an InputError for a file that another
/// program or a newer Lockstep wrote.
std::int64_t journal_version(Database& database, const std::filesystem::path& file);

/// Checkpoints the write-ahead log as far as readers allow, and writes the first frame of the next.
void restart_log(Database& database);

/// Brings the file to the current format, in one transaction.
void migrate(Database& database, const std::filesystem::path& file);

}  // namespace lockstep
