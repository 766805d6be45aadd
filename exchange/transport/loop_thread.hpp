#pragma once

#include <memory>
#include <thread>

#include "exchange/transport/async.hpp"

namespace boost::asio {
class io_context;
}

namespace lockstep {

/// An event loop with a thread of its own. Set things up on executor(), then start(). Its owner
/// calls stop() before destroying anything that the loop uses.
class LoopThread {
 public:
  LoopThread();
  ~LoopThread();
  LoopThread(const LoopThread&) = delete;
  LoopThread& operator=(const LoopThread&) = delete;

  Executor executor();
  /// An exception that escapes a handler is logged, and the loop goes on.
  void start();
  void stop();

 private:
  std::unique_ptr<asio::io_context> loop_;
  std::thread thread_;
};

}  // namespace lockstep
