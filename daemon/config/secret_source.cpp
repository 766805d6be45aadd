#include "daemon/config/secret_source.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

#include "base/log.hpp"
#include "base/system/child_process.hpp"
#include "daemon/config/path.hpp"
#include "data/formats/text/line_reader.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

Secret secret_in(const fs::path& file) {
  constexpr std::size_t largest_secret = 16'384;
  LineReader reader(file);
  std::string text;
  while (const auto line = reader.next()) {
    text.append(trim(*line)).push_back('\n');
    if (text.size() > largest_secret) {
      throw InputError("{}: is too large for a key; is this the right file?", file.string());
    }
  }
  if (trim(text).empty()) throw InputError("{}: is empty; put the value in it", file.string());
  return Secret(std::string(trim(text)));
}

/// The systemd units load the whole `credentials` folder, and systemd puts a prefix on each name.
Secret read_credential(const std::string& name, const fs::path& config_folder) {
  const std::string folder = environment_variable("CREDENTIALS_DIRECTORY");
  if (name.empty() || name.find('/') != std::string::npos) {
    throw InputError("{} is not a credential's name; for a path, write file:PATH", excerpt(name));
  }
  const fs::path source = path_of("credentials/" + name, config_folder);
  if (folder.empty()) {
    if (std::error_code error; exists(source, error) || error) return read_secret_file(source);
    throw InputError(
        "there is no credential {}, as CREDENTIALS_DIRECTORY is not set; put it in {}, or use "
        "file:PATH",
        excerpt(name), source.string());
  }
  for (const std::string& loaded : {name, "lockstep_" + name}) {
    if (const fs::path file = path_of(loaded, folder); exists(file)) return secret_in(file);
  }
  throw InputError("the service was started without the credential {}; put it in {}, and restart",
                   excerpt(name), source.string());
}

// NOLINTBEGIN(concurrency-mt-unsafe): one thread at a time reads a configuration
Secret take_variable(const std::string& name) {
  static std::map<std::string, Secret> kept_for_reloads;
  char* const value = std::getenv(name.c_str());
  if (value == nullptr && kept_for_reloads.contains(name)) return kept_for_reloads.at(name);
  if (value == nullptr || trim(value).empty()) {
    throw InputError("the environment variable {} is not set, or is empty", excerpt(name));
  }
  Secret secret{std::string(trim(value))};
  // unsetenv() alone would leave the value in /proc/PID/environ.
  explicit_bzero(value, std::strlen(value));
  unsetenv(name.c_str());
  kept_for_reloads[name] = secret;
  return secret;
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace

Secret read_secret(std::string_view source, const fs::path& folder) {
  const std::string name(source.substr(source.find(':') + 1));
  try {
    if (source.starts_with("credential:")) return read_credential(name, folder);
    if (source.starts_with("file:")) return read_secret_file(path_of(name, folder));
    if (source.starts_with("env:")) return take_variable(name);
  } catch (const InputError& error) {
    // A user may have pasted the secret in place of its name, so the message must hide it.
    throw InputError("{}", without_keys(error.what()));
  }
  throw InputError(
      R"(must say where the value is, and never hold it; write "credential:NAME", "file:PATH" or )"
      R"("env:NAME")");
}

Secret read_secret_file(const fs::path& file) {
  Secret secret = secret_in(file);
  if ((status(file).permissions() & (fs::perms::group_read | fs::perms::others_read)) !=
      fs::perms::none) {
    log_warning("other users can read {0}; run chmod 600 {0}", shell_word(file));
  }
  return secret;
}

void check_bare_word(const Secret& secret) {
  std::string_view text = secret.reveal();
  while (text.ends_with('=')) text.remove_suffix(1);
  const auto is_foreign = [](unsigned char letter) {
    return letter <= ' ' || letter > '~' || letter == '"' || letter == '\'' || letter == '=';
  };
  if (text.empty() || std::ranges::any_of(text, is_foreign)) {
    throw InputError(
        "its source must hold the value alone: one line of ASCII, with no spaces, quotes or NAME=");
  }
}

void check_token(const Secret& token) {
  constexpr std::size_t shortest = 16;
  constexpr std::size_t longest = 1024;
  check_bare_word(token);
  if (token.reveal().size() < shortest || token.reveal().size() > longest) {
    throw InputError("a token has {} to {} characters; make one with `openssl rand -hex 32`",
                     shortest, longest);
  }
}

}  // namespace lockstep
