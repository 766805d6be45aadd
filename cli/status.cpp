#include <iostream>

#include "base/json.hpp"
#include "cli/command.hpp"
#include "daemon/config/config.hpp"
#include "daemon/describe.hpp"
#include "exchange/transport/http_client.hpp"

namespace lockstep {
namespace {

struct Options {
  Url url{.address = Address::parse(default_api_address)};
  bool json = false;
};

void run(const Options& options) {
  HttpResponse reply;
  try {
    reply = fetch(options.url, "/api/v1/status");
  } catch (const TransportError& error) {
    throw std::runtime_error(
        fmt::format("{}; is the daemon running, and at this --url?", error.what()));
  }
  try {
    const Json status = Json::parse(reply.body);
    const std::string page = describe_status(status);
    std::cout << (options.json ? to_text(status, 2) + '\n' : page);
  } catch (const Json::exception&) {
    throw std::runtime_error(fmt::format("{} did not answer as a Lockstep daemon does: HTTP {}, {}",
                                         options.url.address.text(), reply.status,
                                         excerpt(reply.body)));
  }
}

}  // namespace

void declare_status(Command& command) {
  auto& options = command.options<Options>();
  command.text(
      {"--url", "URL", fmt::format("The daemon's (default http://{})", default_api_address)},
      [&](const auto& text) { options.url = Url::parse(text, "http"); });
  command.toggle("--json", "Print the object of /api/v1/status", options.json);
  command.run([&] { run(options); });
}

}  // namespace lockstep
