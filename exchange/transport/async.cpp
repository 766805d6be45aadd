#include "exchange/transport/async.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/this_coro.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace lockstep {

void spawn(const Executor& executor, Task<> task) {
  asio::co_spawn(executor, std::move(task), [](const std::exception_ptr& error) {
    if (error) std::rethrow_exception(error);
  });
}

Task<> sleep_until(SteadyClock::time_point moment) {
  const Executor executor = co_await asio::this_coro::executor;
  asio::steady_timer timer(executor, moment);
  co_await timer.async_wait(asio::use_awaitable);
}

}  // namespace lockstep
