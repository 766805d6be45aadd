#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exchange/transport/event_loop.hpp"
#include "exchange/transport/http_server.hpp"
#include "exchange/venues/registry.hpp"
#include "simulator/simulator.hpp"
#include "support/files.hpp"

namespace lockstep::test {

/// Runs coroutines one after another, for tests that read as plain code.
class Driver {
 public:
  Driver();

  template <class Result>
  Result await(Task<Result> task) {
    std::optional<Result> result;
    finish(store(std::move(task), &result));
    return std::move(result).value();
  }
  void finish(Task<> task);
  /// Starts a task that keeps running alongside later ones.
  void start(Task<> task);

 private:
  template <class Result>
  static Task<> store(Task<Result> task, std::optional<Result>* result) {
    result->emplace(co_await std::move(task));
  }

  std::shared_ptr<asio::io_context> loop_;
};

/// Runs a server on a thread of its own for as long as this object lives.
template <class Server>
class Background {
 public:
  template <class... Arguments>
  explicit Background(Arguments&&... arguments)
      : server_(loop_.executor(), std::forward<Arguments>(arguments)...) {
    loop_.start();
  }
  ~Background() { loop_.stop(); }
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  const Server* operator->() const { return &server_; }

 private:
  EventLoop loop_;
  Server server_;
};

/// The settings for trading at a simulator, without the pause that a real venue wants between new
/// connections.
inline VenueConfig config_for(const Background<Simulator>& simulator) {
  VenueConfig config = VenueConfig::at(simulator->endpoint());
  config.connections->gap = {};
  return config;
}

inline Address any_port() { return {"127.0.0.1", 0}; }

struct Certificate {
  std::string file;
  std::string key;
};

/// Makes a self-signed certificate for a subjectAltName such as "DNS:localhost".
Certificate make_certificate(const Scratch& scratch, const std::string& name);

}  // namespace lockstep::test
