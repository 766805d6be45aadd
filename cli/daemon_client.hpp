#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/secret.hpp"
#include "cli/command.hpp"
#include "exchange/transport/address.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep {

/// Finds a running daemon and its token from a command's flags, and talks to it. Where they name a
/// state folder and no URL, only that folder's daemon will do. A refusal or a missing token is an
/// InputError, and any other failure a std::runtime_error.
class DaemonClient {
 public:
  void declare(Command& command);

  /// The state folder, if the flags name it and no URL, and this user may look into it.
  std::optional<std::filesystem::path> readable_state() const;

  /// Every file that may be read to reach the daemon, so that none is overwritten.
  std::vector<std::filesystem::path> files() const;

  Json get(const std::string& path) const;
  Json post(const std::string& path, const Json& body) const;

 private:
  std::optional<std::filesystem::path> named_state() const;
  HttpResponse ask(const Url& daemon, const HttpRequest& request) const;
  Url url() const;
  Secret token() const;
  std::string token_source() const;
  void authorise(HttpRequest& request) const;

  std::filesystem::path config_;
  std::filesystem::path state_;
  std::filesystem::path token_file_;
  std::optional<Url> url_;
};

}  // namespace lockstep
