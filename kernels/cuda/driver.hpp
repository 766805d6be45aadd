// Wraps NVIDIA's driver, which is loaded when it is first needed. Every call is checked, and a
// failure throws a DeviceError. Only driver.cpp includes CUDA's header.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace lockstep {

inline namespace backtester {
struct Launch;
}
struct DriverCalls;

/// Owns memory, a stream or an event, and frees it when the last copy of the handle goes.
using Handle = std::shared_ptr<void>;

class Driver {
 public:
  explicit Driver(const std::string& library);
  int devices() const;

 private:
  friend class Device;
  std::shared_ptr<const DriverCalls> calls_;
};

/// One GPU with one stream.
class Device {
 public:
  struct Facts {
    std::string name;
    int multiprocessors = 0;
    int double_slowdown = 0;  ///< How many times slower double precision is than single.
  };

  Device(const Driver& driver, int ordinal);

  const Facts& facts() const { return facts_; }

  /// Each thread must call this before the functions below.
  void activate() const;

  std::size_t free_memory() const;
  /// Allocates device memory, which the host must not read or write directly.
  Handle allocate(std::size_t bytes) const;
  Handle allocate_pinned(std::size_t bytes) const;
  Handle make_event() const;
  Handle load(std::string_view image) const;
  void* kernel(const Handle& module, const std::string& name) const;

  // These five queue their work on the stream, and return at once.
  void copy_in(void* to, const void* pinned, std::size_t bytes) const;
  void copy_out(void* pinned, const void* from, std::size_t bytes) const;
  void copy_within(void* to, const void* from, std::size_t bytes) const;
  void launch(void* kernel, const Launch& arguments, std::size_t threads) const;
  void record(const Handle& event) const;

  void wait_for(const Handle& event) const;
  /// Waits until the stream is idle or has failed. It is for use after an exception.
  void drain() const noexcept;

 private:
  template <class Release>
  Handle owned(void* resource, Release release) const;

  std::shared_ptr<const DriverCalls> calls_;
  Facts facts_;
  Handle context_;
  Handle stream_;
};

}  // namespace lockstep
