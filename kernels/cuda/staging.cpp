#include "kernels/cuda/staging.hpp"

#include <algorithm>
#include <utility>

namespace lockstep {

Staging::Staging(const Device& device) : device_(&device) {
  for (Slot& slot : slots_) slot.event = device.make_event();
  reserve(std::size_t{1} << 20U);
}

void Staging::reserve(std::size_t bytes) {
  if (bytes <= bytes_) return;
  for (Slot& slot : slots_) slot.memory = device_->allocate_pinned(bytes);
  bytes_ = bytes;
}

std::byte* Staging::take() {
  taken_ = (taken_ + 1) % slots_.size();
  Slot& slot = slots_.at(taken_);
  auto* const memory = static_cast<std::byte*>(slot.memory.get());
  if (slot.pending) {
    device_->wait_for(slot.event);
    slot.pending = false;
    std::copy_n(memory, slot.fetched.size(), slot.fetched.begin());
    delivered_ += slot.fetched.size();
  }
  return memory;
}

void Staging::release(std::span<std::byte> fetched) {
  Slot& slot = slots_.at(taken_);
  device_->record(slot.event);
  slot.pending = true;
  slot.fetched = fetched;
}

void Staging::upload(std::byte* to, std::span<const std::byte> from) {
  for (std::size_t done = 0; done < from.size(); done += bytes_) {
    const auto piece = from.subspan(done, std::min(bytes_, from.size() - done));
    std::byte* const buffer = take();
    std::ranges::copy(piece, buffer);
    device_->copy_in(to + done, buffer, piece.size());
    release();
  }
}

void Staging::download(std::span<std::byte> to, const void* from) {
  for (std::size_t done = 0; done < to.size(); done += bytes_) {
    const auto piece = to.subspan(done, std::min(bytes_, to.size() - done));
    device_->copy_out(take(), static_cast<const std::byte*>(from) + done, piece.size());
    release(piece);
  }
}

void Staging::finish() {
  for (std::size_t count = 0; count < slots_.size(); ++count) take();
}

void Staging::abandon() noexcept {
  device_->drain();
  for (Slot& slot : slots_) slot.pending = false;
  delivered_ = 0;
}

std::size_t Staging::take_delivered() { return std::exchange(delivered_, 0); }

}  // namespace lockstep
