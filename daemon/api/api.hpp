#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "daemon/journal/reader.hpp"
#include "daemon/status.hpp"
#include "exchange/transport/event_loop.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep {

/// The REST reads. They have a thread and a journal connection of their own, so no client can delay
/// trading.
class Api {
 public:
  /// Throws std::system_error when it cannot listen.
  Api(const Address& listen, const std::filesystem::path& state_folder, const StatusBoard& board);
  ~Api();
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;

  const Address& address() const { return address_; }

 private:
  struct Route {
    std::string path;
    std::string summary;
    std::function<HttpResponse(const HttpRequest&)> answer;
    bool paged = false;
    std::string content_type = "application/json";
  };

  void add_routes();
  HttpResponse answer(const HttpRequest& request) const;
  HttpResponse health() const;
  Json openapi() const;

  EventLoop loop_;
  JournalReader journal_;
  const StatusBoard& board_;
  std::vector<Route> routes_;
  Address address_;
};

}  // namespace lockstep
