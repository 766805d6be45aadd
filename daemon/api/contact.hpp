// What the daemon leaves in its state folder, so that its owner's commands can find and control it.
#pragma once

#include <filesystem>
#include <optional>

#include "base/secret.hpp"
#include "exchange/transport/address.hpp"

namespace lockstep {

std::filesystem::path token_file(const std::filesystem::path& state_folder);

/// Throws an InputError that names the file, unless it holds a usable token.
Secret read_token(const std::filesystem::path& file);

/// That of token_file(), which is made if it is not there.
Secret keep_token(const std::filesystem::path& state_folder);

/// Only warns when it cannot write, since a full disk must not keep the daemon from its positions.
void post_address(const std::filesystem::path& state_folder, const Address& address);
void withdraw_address(const std::filesystem::path& state_folder);
std::optional<Address> posted_address(const std::filesystem::path& state_folder);

}  // namespace lockstep
