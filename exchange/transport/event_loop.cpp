#include "exchange/transport/event_loop.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include "base/log.hpp"

namespace lockstep {

EventLoop::EventLoop() : loop_(std::make_unique<asio::io_context>(1)) {}

EventLoop::~EventLoop() { stop(); }

Executor EventLoop::executor() { return loop_->get_executor(); }

void EventLoop::post(std::function<void()> work) { asio::post(*loop_, std::move(work)); }

void EventLoop::run(const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [this] { loop_->stop(); });
  const auto stay = asio::make_work_guard(*loop_);
  loop_->run();
}

void EventLoop::start() {
  thread_ = std::thread([this] {
    while (!loop_->stopped()) {
      try {
        run();
      } catch (const std::exception& error) {
        log_error("a background task failed: {}", error.what());
      }
    }
  });
}

void EventLoop::stop() {
  loop_->stop();
  if (thread_.joinable()) thread_.join();
}

}  // namespace lockstep
