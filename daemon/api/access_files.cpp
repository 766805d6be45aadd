#include "daemon/api/access_files.hpp"

#include <system_error>

#include <sys/stat.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "daemon/config/secret_source.hpp"
#include "daemon/runtime/state_folder.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

fs::path address_file(const fs::path& state_folder) { return state_folder / "api.address"; }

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
    replace_private_file(file, Secret::random().reveal() + '\n');
    log_info("the token that controls this daemon is in {}", file.string());
  }
  return read_token(file);
}

void post_address(const fs::path& state_folder, const Address& address) {
  try {
    replace_private_file(address_file(state_folder), address.text() + '\n');
  } catch (const std::system_error& error) {
    withdraw_address(state_folder);
    log_warning("{}; commands will need --url to find this daemon", error.what());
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

std::vector<std::string> folder_ids(const fs::path& state_folder) {
  std::vector<std::string> ids;
  if (struct stat facts{}; stat(state_folder.c_str(), &facts) == 0)
    ids.push_back(fmt::format("{}-{}", facts.st_dev, facts.st_ino));
  // This id needs only the path, for a user who may not even look into the folder above.
  ids.push_back(sha256_of((absolute(state_folder) / "").lexically_normal().string()));
  return ids;
}

}  // namespace lockstep
