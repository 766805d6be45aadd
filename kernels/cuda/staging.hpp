#pragma once

#include <array>
#include <span>

#include "kernels/cuda/driver.hpp"

namespace lockstep {

/// A ring of pinned buffers through which all copies go, so that the host fills one while the
/// device works on another. A buffer is handed out again only once its event has passed.
class Staging {
 public:
  explicit Staging(const Device& device);

  /// Makes each buffer at least this large. Nothing may be pending.
  void reserve(std::size_t bytes);

  /// Waits for the next buffer, delivers the results of its last use, and returns it.
  std::byte* take();
  /// Marks the end of the queued work on the buffer that was taken last. Once that is done, the
  /// buffer's first bytes are delivered to `fetched`.
  void release(std::span<std::byte> fetched = {});

  void upload(std::byte* to, std::span<const std::byte> from);
  /// `to` is complete only after finish().
  void download(std::span<std::byte> to, const void* from);

  /// Waits for all that is pending, and delivers it.
  void finish();
  /// Waits for all that is pending, and discards it. It is for use after an exception.
  void abandon() noexcept;

  /// How many bytes have been delivered since the last call.
  std::size_t take_delivered();

 private:
  struct Slot {
    Handle memory;
    Handle event;
    bool pending = false;
    std::span<std::byte> fetched;
  };

  const Device* device_;
  std::array<Slot, 2> slots_;
  std::size_t bytes_ = 0;
  std::size_t taken_ = 0;
  std::size_t delivered_ = 0;
};

}  // namespace lockstep
