#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/secret.hpp"
#include "exchange/transport/address.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep {

/// What a user has said about where a daemon and its token are. Each part may be left empty.
struct DaemonLocation {
  std::filesystem::path config;
  std::filesystem::path state;
  std::filesystem::path token_file;
  std::optional<Url> url;
};

/// Finds a running daemon and its token, and talks to it. Given a state folder and no URL, it talks
/// only to that folder's daemon. A refusal or a missing token is an InputError, and any other
/// failure a std::runtime_error.
class DaemonClient {
 public:
  explicit DaemonClient(DaemonLocation where) : where_(std::move(where)) {}

  /// The state folder, if the location names it and no URL, and this user may look into it.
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

  DaemonLocation where_;
};

}  // namespace lockstep
