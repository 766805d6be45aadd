#include "daemon/api/contact.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "daemon/config/secret_source.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

fs::path address_file(const fs::path& state_folder) { return state_folder / "api.address"; }

/// The file has mode 0600 from its first moment, and is whole or absent after a crash.
void write_private_file(const fs::path& file, std::string_view text) {
  std::string partial = file.string() + ".XXXXXX";
  const int descriptor = mkostemp(partial.data(), O_CLOEXEC);
  if (descriptor < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
  errno = ENOSPC;  // A short write sets none.
  const bool written =
      write(descriptor, text.data(), text.size()) == std::ssize(text) && fsync(descriptor) == 0;
  const int cause = errno;
  close(descriptor);
  if (!written) {
    unlink(partial.c_str());
    throw std::system_error(cause, std::generic_category(), "cannot write " + file.string());
  }
  fs::rename(partial, file);
}

}  // namespace

fs::path token_file(const fs::path& state_folder) { return state_folder / "api.token"; }

Secret read_token(const fs::path& file) {
  Secret token = read_secret_file(file);
  blaming(file.string(), [&] { check_token(token); });
  return token;
}

Secret keep_token(const fs::path& state_folder) {
  const fs::path file = token_file(state_folder);
  if (!exists(file)) {
    write_private_file(file, Secret::random().reveal() + '\n');
    spdlog::info("the token that controls this daemon is in {}", file.string());
  }
  return read_token(file);
}

void post_address(const fs::path& state_folder, const Address& address) {
  try {
    replace_file(address_file(state_folder), address.text() + '\n');
  } catch (const std::system_error& error) {
    withdraw_address(state_folder);
    spdlog::warn("{}; commands will need --url to find this daemon", error.what());
  }
}

void withdraw_address(const fs::path& state_folder) {
  std::error_code ignored;
  remove(address_file(state_folder), ignored);
}

std::optional<Address> posted_address(const fs::path& state_folder) {
  const fs::path file = address_file(state_folder);
  std::error_code unreadable;
  if (!exists(file, unreadable)) return std::nullopt;
  const std::string text = read_bytes(file);
  return blaming(file.string(), [&] { return Address::parse(trim(text)); });
}

}  // namespace lockstep
