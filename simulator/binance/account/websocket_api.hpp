#pragma once

#include "simulator/binance/account/account_state.hpp"
#include "simulator/binance/account/json_writer.hpp"

namespace lockstep::sim::binance {

/// The connections of the WebSocket API, and the user stream that they carry.
class WebSocketApi {
 public:
  explicit WebSocketApi(AccountState& state) : state_(state) {}

  int connect(std::function<void(const std::string&)> send, std::function<void()> cut);
  /// Ignores a connection that has ended.
  void receive(int id, std::string_view text);
  void disconnect(int id);

  void publish(const Changes& changes);
  /// Lets an injected fault end a stream on which nothing happens.
  void idle();

 private:
  struct Connection {
    int id = 0;
    std::function<void(const std::string&)> send;
    std::function<void()> cut;
    std::optional<Millis> logged_on;
    std::optional<Id> subscription;
    Id next_subscription = 0;
  };
  using Handle = std::shared_ptr<Connection>;

  JsonText call(Connection& connection, std::string_view method, TextMap values);
  void authenticate(TextMap values) const;
  JsonText session_status(const Connection& connection) const;
  std::vector<Handle> subscribers() const;
  void interrupt(Connection& connection, bool (FaultDice::*strikes)(Fault));

  AccountState& state_;
  std::map<int, Handle> connections_;
  int last_id_ = 0;
};

}  // namespace lockstep::sim::binance
