#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <thread>

#include "exchange/transport/async.hpp"

namespace boost::asio {
class io_context;
}

namespace lockstep {

/// An event loop that runs once, on the caller's thread or on its own. It must outlive whatever is
/// set up on its executor, and must have stopped before any of that is destroyed.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  Executor executor();
  /// For a caller that runs the loop one handler at a time.
  asio::io_context& context() { return *loop_; }
  /// May be called from any thread.
  void post(std::function<void()> work);

  /// Runs until stopped, which happens between two handlers. An exception from one comes out here.
  void run(const std::stop_token& stop = {});
  /// Runs on a thread of its own, which logs a handler's exception and goes on.
  void start();
  /// Waits for the loop's own thread, if it has one.
  void stop();

 private:
  std::unique_ptr<asio::io_context> loop_;
  std::thread thread_;
};

}  // namespace lockstep
