// The few parts of Asio that interfaces name.
#pragma once

#include <chrono>
#include <exception>
#include <utility>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/awaitable.hpp>

namespace lockstep {

namespace asio = boost::asio;

/// Every executor here belongs to an io_context that one thread runs, so nothing takes a strand.
using Executor = asio::any_io_executor;
using SteadyClock = std::chrono::steady_clock;

template <class Result = void>
using Task = asio::awaitable<Result>;

/// Starts `task`. An exception that it lets go comes out of io_context::run().
void spawn(const Executor& executor, Task<> task);

Task<> sleep_until(SteadyClock::time_point moment);

}  // namespace lockstep
