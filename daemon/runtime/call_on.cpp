#include "daemon/runtime/call_on.hpp"

#include <atomic>
#include <future>
#include <memory>

#include <boost/asio/post.hpp>

namespace lockstep {

std::string call_on(const Executor& executor, std::function<Reply()> work) {
  const auto claimed = std::make_shared<std::atomic_flag>();
  std::promise<Reply> promise;
  std::future<Reply> future = promise.get_future();
  asio::post(executor, [claimed, work = std::move(work), promise = std::move(promise)]() mutable {
    if (claimed->test_and_set()) return;
    try {
      promise.set_value(work());
    } catch (const std::exception& error) {
      promise.set_value(std::make_exception_ptr(std::runtime_error(error.what())));
      throw;
    }
  });
  if (future.wait_for(std::chrono::seconds(5)) == std::future_status::timeout &&
      !claimed->test_and_set()) {
    throw std::runtime_error("the daemon is busy or stopping, and has not taken this");
  }
  Reply reply = future.get();
  if (const auto* error = std::get_if<std::exception_ptr>(&reply)) std::rethrow_exception(*error);
  return std::get<std::string>(std::move(reply));
}

}  // namespace lockstep
