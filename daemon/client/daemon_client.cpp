#include "daemon/client/daemon_client.hpp"

#include <cerrno>

#include <unistd.h>

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/system/child_process.hpp"
#include "daemon/api/access.hpp"
#include "daemon/api/access_files.hpp"
#include "daemon/config/config.hpp"
#include "daemon/config/secret_source.hpp"
#include "daemon/journal/folder_lock.hpp"
#include "exchange/transport/http_client.hpp"

namespace lockstep {
namespace {

Url url_to_reach(Address listen) {
  if (is_wildcard(listen)) listen.host = listen.host == "::" ? "::1" : "127.0.0.1";
  return {.address = listen};
}

bool is_forbidden(const std::filesystem::path& folder, int rights) {
  return access(folder.c_str(), rights) != 0 && errno == EACCES;
}

HttpResponse ask_daemon(const Url& url, const HttpRequest& request) {
  try {
    return fetch(url, request);
  } catch (const TransportError& error) {
    const bool may_have_acted =
        request.method != "GET" && dynamic_cast<const NotSent*>(&error) == nullptr;
    throw std::runtime_error(fmt::format(
        "{}; {}", error.what(),
        may_have_acted ? "the daemon may have taken the instruction, so see `lockstep status`"
                       : "is the daemon running, and at this address?"));
  }
}

Json daemon_answer(const Url& url, const HttpResponse& reply, std::string_view token_source) {
  Json body = parse_json(reply.body, nullptr, false);
  if (body.is_object() && reply.status == 200) return body;
  if (!body.contains("error") || !body.at("error").is_string()) {
    throw std::runtime_error(fmt::format("{} did not answer as a Lockstep daemon does: HTTP {}, {}",
                                         url.address.text(), reply.status, excerpt(reply.body)));
  }
  if (reply.status == 401) {
    throw InputError("the daemon at {} has another token than that of {}", url.address.text(),
                     token_source);
  }
  const auto cause = body.at("error").get<std::string>();
  if (reply.status < 500) throw InputError("{}", cause);
  throw std::runtime_error(cause);
}

}  // namespace

std::optional<std::filesystem::path> DaemonClient::named_state() const {
  if (where_.url || (where_.config.empty() && where_.state.empty())) return std::nullopt;
  return where_.config.empty() ? where_.state : load_daemon_place(where_.config).state;
}

std::optional<std::filesystem::path> DaemonClient::readable_state() const {
  auto folder = named_state();
  if (folder && is_forbidden(*folder, R_OK | X_OK)) return std::nullopt;
  return folder;
}

std::vector<std::filesystem::path> DaemonClient::files() const {
  std::vector all{where_.config, where_.token_file};
  if (const auto folder = named_state()) all.push_back(token_file(*folder));
  return all;
}

HttpResponse DaemonClient::ask(const Url& daemon, const HttpRequest& request) const {
  const auto folder = named_state();
  if (!folder) return ask_daemon(daemon, request);
  HttpRequest addressed = request;
  addressed.target =
      fmt::format("{}{}{}", folder_prefix, folder_ids(*folder).front(), request.target);
  HttpResponse reply = ask_daemon(daemon, addressed);
  if (reply.status != 404 && reply.status != 421) return reply;

  // An older daemon does not know the prefix. While the folder is locked, though, the address in it
  // belongs to the daemon that holds the lock, so it is safe to ask again without the prefix.
  if (reply.status == 404 && FolderLock::is_held(*folder)) return ask_daemon(daemon, request);
  if (reply.status == 404 && is_forbidden(*folder, X_OK)) {
    const std::string doubt =
        fmt::format("the daemon at {} is too old to confirm that it is that of {}",
                    daemon.address.text(), folder->string());
    if (request.method != "GET")
      throw std::runtime_error(doubt + "; run this as its user, or give --url");
    log_warning("{}", doubt);
    return ask_daemon(daemon, request);
  }
  throw std::runtime_error(fmt::format(
      "what listens at {} is not the daemon of {}, so nothing was done; is the daemon running?",
      daemon.address.text(), folder->string()));
}

Json DaemonClient::get(const std::string& path) const {
  const Url daemon = url();
  const std::string source = token_source();
  HttpRequest request{.method = "GET", .target = path};
  HttpResponse reply = ask(daemon, request);
  // The token is read only on demand, so that users who may read without it need no access to it.
  if (reply.status == 401) {
    authorise(request);
    reply = ask(daemon, request);
  }
  return daemon_answer(daemon, reply, source);
}

Json DaemonClient::post(const std::string& path, const Json& body) const {
  const Url daemon = url();
  const std::string source = token_source();
  HttpRequest request{.method = "POST",
                      .headers = {{"content-type", "application/json"}},
                      .target = path,
                      .body = to_text(body)};
  authorise(request);
  return daemon_answer(daemon, ask(daemon, request), source);
}

Url DaemonClient::url() const {
  if (where_.url) return *where_.url;
  if (where_.config.empty() && where_.state.empty())
    return url_to_reach(Address::parse(default_api_address));
  const DaemonPlace place =
      where_.config.empty() ? DaemonPlace{where_.state, {}} : load_daemon_place(where_.config);
  if (const auto posted = posted_address(place.state)) return url_to_reach(*posted);
  // Where the folder can be seen to hold no address, whoever listens is some other daemon.
  if (place.listen.port != 0 && is_forbidden(place.state, X_OK)) return url_to_reach(place.listen);
  throw std::runtime_error(
      fmt::format("found no address in {}; is the daemon running, and on this state folder?",
                  place.state.string()));
}

Secret DaemonClient::token() const {
  if (!where_.token_file.empty()) return read_token(where_.token_file);
  if (!environment_variable("LOCKSTEP_TOKEN").empty()) {
    Secret token = read_secret("env:LOCKSTEP_TOKEN", {});
    blaming("LOCKSTEP_TOKEN", [&] { check_token(token); });
    return token;
  }
  if (where_.config.empty() && where_.state.empty()) {
    throw InputError(
        "the daemon's token is needed; give --config, --state or --token-file, or set "
        "LOCKSTEP_TOKEN");
  }
  return blaming(
      "the daemon's token is needed, and --token-file or LOCKSTEP_TOKEN can give it", [&] {
        if (where_.config.empty()) return read_token(token_file(where_.state));
        const Secret configured = load_api_token(where_.config);
        return configured.empty() ? read_token(token_file(load_daemon_place(where_.config).state))
                                  : configured;
      });
}

/// Call this before token(), which takes the token out of the environment.
std::string DaemonClient::token_source() const {
  if (!where_.token_file.empty()) return where_.token_file.string();
  if (!environment_variable("LOCKSTEP_TOKEN").empty()) {
    return "LOCKSTEP_TOKEN, which comes before --config and --state";
  }
  return (where_.config.empty() ? where_.state : where_.config).string();
}

void DaemonClient::authorise(HttpRequest& request) const {
  request.headers["authorization"] = "Bearer " + token().reveal();
}

}  // namespace lockstep
