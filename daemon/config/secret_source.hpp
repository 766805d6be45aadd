// Where keys and tokens come from. Failures are InputErrors, and none quotes a secret.
#pragma once

#include <filesystem>
#include <string_view>

#include "base/secret.hpp"

namespace lockstep {

/// Reads "credential:NAME", "file:PATH" or "env:NAME". A variable is then wiped, so that no child
/// process inherits it; no other thread may be using the environment.
Secret read_secret(std::string_view source, const std::filesystem::path& folder);

/// Warns when other users can read the file.
Secret read_secret_file(const std::filesystem::path& file);

/// Refuses what is unsafe in an HTTP header, and a value with quotes or a NAME= around it.
void check_bare_word(const Secret& secret);

/// Checks as check_bare_word() does, and also refuses a token that is short enough to guess.
void check_token(const Secret& token);

}  // namespace lockstep
