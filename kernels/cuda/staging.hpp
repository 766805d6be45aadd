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

  /// Call it while nothing is pending.
  void reserve(std::size_t bytes);

  /// The next buffer. What its last use fetched is delivered first.
  std::byte* take();
  /// Marks the end of the stream's work on the buffer that was taken last. Its first bytes will be
  /// delivered to `fetched`.
  void release(std::span<std::byte> fetched = {});

  void upload(std::byte* to, std::span<const std::byte> from);

  /// Waits for all that is pending, and delivers it.
  void finish();
  /// For unwinding: waits, and delivers nothing.
  void abandon() noexcept;

  /// Bytes since the last call.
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
