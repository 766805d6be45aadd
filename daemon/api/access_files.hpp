// What the daemon leaves in its state folder, so that its owner's commands can find and control it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/secret.hpp"
#include "exchange/transport/address.hpp"

namespace lockstep {

std::filesystem::path token_file(const std::filesystem::path& state_folder);

/// Throws an InputError that names the file, unless it holds a usable token.
Secret read_token(const std::filesystem::path& file);

/// Reads token_file(), after making it with a random token if it is not there.
Secret keep_token(const std::filesystem::path& state_folder);

/// Only warns when it cannot write, since a full disk must not keep the daemon from its positions.
void post_address(const std::filesystem::path& state_folder, const Address& address);
void withdraw_address(const std::filesystem::path& state_folder);
std::optional<Address> posted_address(const std::filesystem::path& state_folder);

/// A request for /folder/ID/ROUTE is answered only by the daemon whose state folder has that id.
/// The id is in the path, since a server that does not check it would ignore a header.
inline constexpr std::string_view folder_prefix = "/folder/";

/// The ids that tell a folder from all others, its copies included, with the surest first. There is
/// always one.
std::vector<std::string> folder_ids(const std::filesystem::path& state_folder);

}  // namespace lockstep
