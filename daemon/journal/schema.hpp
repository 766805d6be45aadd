// The journal's file: its tables, the version of its format, and its migrations.
#pragma once

#include <filesystem>

#include "base/system/sqlite.hpp"

namespace lockstep {

std::filesystem::path journal_file(const std::filesystem::path& state_folder);

std::int64_t current_journal_version();

/// The file's format version, or 0 while it is empty. Throws an InputError for a file that another
/// program wrote, or whose format is too new or was never released.
std::int64_t journal_version(Database& database, const std::filesystem::path& file);

/// Reads the whole file, and throws an InputError if it is damaged.
void check_integrity(Database& database, const std::filesystem::path& file);

/// Copies the journal as it stands at one moment, without delaying its writer. The copy is whole or
/// absent.
void copy_journal(Database& database, const std::filesystem::path& copy);

/// Checkpoints the write-ahead log as far as readers allow, and writes the first frame of the next.
void restart_log(Database& database);

/// Brings the file to the current format, in one transaction. The original stays beside it, for a
/// way back.
void migrate(Database& database, const std::filesystem::path& file, bool keeps_original = true);

}  // namespace lockstep
