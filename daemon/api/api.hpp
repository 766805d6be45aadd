#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "daemon/api/access.hpp"
#include "daemon/api/control.hpp"
#include "daemon/api/openapi.hpp"
#include "daemon/journal/reader.hpp"
#include "daemon/status/status.hpp"
#include "exchange/transport/event_loop.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep {

/// The REST API. It has a thread and a journal connection of its own, so no client can delay
/// trading.
class Api {
 public:
  /// Runs on the API's thread, blocks until the instruction is journalled, and returns a sentence
  /// for the operator. It throws an InputError to refuse, and another std::runtime_error when the
  /// daemon cannot take an instruction now. ~Api waits for a call that is under way.
  using Instruct = std::function<std::string(const Instruction&)>;

  /// The journal must exist. Throws std::system_error when it cannot listen.
  Api(const Config& config, const StatusBoard& board, Instruct instruct);
  ~Api();
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;

  const Address& address() const { return address_; }
  /// Takes the token and the hosts of a reloaded configuration.
  void configure(const Config& config);

 private:
  /// The replies that rest on the status. They are made once for each edition of the board.
  struct Snapshot;

  const Snapshot& snapshot() const;
  void add_routes();
  HttpResponse answer(const HttpRequest& request) const;
  HttpResponse answer_for_folder(HttpRequest request) const;
  HttpResponse answer_route(const HttpRequest& request) const;
  HttpResponse answer_read(const Route& route, const HttpRequest& request) const;
  HttpResponse answer_control(const Control& control, const HttpRequest& request) const;
  HttpResponse health(const HttpRequest& request) const;
  void add_list_routes();

  EventLoop loop_;
  std::filesystem::path state_folder_;
  std::vector<std::string> folder_ids_;
  std::vector<std::string> pairs_;
  Millis timeframe_;
  JournalReader journal_;
  const StatusBoard& board_;
  mutable std::unique_ptr<const Snapshot> snapshot_;
  Instruct instruct_;
  Access access_;
  std::vector<Route> routes_;
  Address address_;
};

}  // namespace lockstep
