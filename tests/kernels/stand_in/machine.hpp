// The stand-in's devices: their memory, and the work that waits in their stream.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "kernels/cuda/device/launch.hpp"
#include "kernels/stand_in/controls.hpp"

namespace lockstep::stand_in {

void expect(bool holds, const std::string& otherwise);

class Memory {
 public:
  /// Returns memory that is filled with rubbish, with guard bytes behind it.
  std::byte* allocate(std::size_t bytes);
  void free(const void* start);

  bool holds(const void* start, std::size_t bytes) const;
  bool fences_stand() const;
  std::size_t used() const;

 private:
  std::map<const std::byte*, std::vector<std::byte>> blocks_;
};

struct Context {
  int ordinal = 0;
  Memory device;
  Memory pinned;
  std::deque<std::function<void()>> waiting;
  std::size_t finished = 0;  ///< How many pieces of work have finished.

  std::size_t queued() const { return finished + waiting.size(); }
  void finish(std::size_t count);
};

using KernelBody = void (*)(const Launch&, unsigned block, unsigned thread);

struct HostKernel {
  KernelBody body;
  GpuKernel kind;
  std::size_t params;
};

/// Returns null for an unknown name.
const HostKernel* find_kernel(const std::string& name);

void run_grid(const Context& context, const HostKernel& kernel, const Launch& launch,
              unsigned blocks, unsigned threads);

}  // namespace lockstep::stand_in
