// The state folder holds the account's history and the token, so only its user may look into it.
#pragma once

#include <filesystem>
#include <string_view>

namespace lockstep {

/// Creates the folder with mode 0700, unless it is there. A failure shows when the folder is first
/// used.
void create_private_folder(const std::filesystem::path& folder);
/// Creates an empty file with mode 0600, unless it is there. A failure shows when the file is first
/// used.
void create_private_file(const std::filesystem::path& file);

/// The file has mode 0600 from its first moment, and is whole or as before after a crash. It must
/// have one writer at a time. Throws std::system_error.
void replace_private_file(const std::filesystem::path& file, std::string_view text);

/// Takes all rights of group and others from Lockstep's files in a state folder, and from the
/// folder if it holds nothing else. What another user owns is left. Returns whether anything has
/// changed.
bool make_private(const std::filesystem::path& state_folder);

}  // namespace lockstep
