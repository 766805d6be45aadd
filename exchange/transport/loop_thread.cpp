#include "exchange/transport/loop_thread.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <spdlog/spdlog.h>

namespace lockstep {

LoopThread::LoopThread() : loop_(std::make_unique<asio::io_context>(1)) {}

LoopThread::~LoopThread() { stop(); }

Executor LoopThread::executor() { return loop_->get_executor(); }

void LoopThread::start() {
  thread_ = std::thread([this] {
    const auto stay = asio::make_work_guard(*loop_);
    while (!loop_->stopped()) {
      try {
        loop_->run();
      } catch (const std::exception& error) {
        spdlog::error("a background task failed: {}", error.what());
      }
    }
  });
}

void LoopThread::stop() {
  loop_->stop();
  if (thread_.joinable()) thread_.join();
}

}  // namespace lockstep
