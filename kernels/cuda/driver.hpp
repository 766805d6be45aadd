// The seam to NVIDIA's driver, which is loaded when first needed. Every result is checked, and a
// failure throws a DeviceError. Only driver.cpp sees CUDA's header.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace lockstep {

struct Launch;
struct DriverCalls;

/// Memory, a stream or an event, which is given back when its last copy goes.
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
    int double_slowdown = 0;  ///< How many times slower than single precision.
  };

  Device(const Driver& driver, int ordinal);

  const Facts& facts() const { return facts_; }

  /// Each thread calls this before the rest.
  void activate() const;

  std::size_t free_memory() const;
  /// The host must not read or write through it.
  Handle allocate(std::size_t bytes) const;
  Handle allocate_pinned(std::size_t bytes) const;
  Handle make_event() const;
  Handle load(std::string_view image) const;
  void* kernel(const Handle& module, const std::string& name) const;

  // These join the stream, and return at once.
  void copy_in(void* to, const void* pinned, std::size_t bytes) const;
  void copy_out(void* pinned, const void* from, std::size_t bytes) const;
  void launch(void* kernel, const Launch& arguments) const;
  void record(const Handle& event) const;

  void wait_for(const Handle& event) const;
  /// For unwinding: returns once the stream is idle, or has failed and so does no more.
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
