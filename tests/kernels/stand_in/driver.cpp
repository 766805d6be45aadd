// Implements the driver's functions that Lockstep calls, against NVIDIA's own declarations.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <span>

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "kernels/stand_in/machine.hpp"

namespace lockstep::stand_in {
namespace {

struct Event {
  std::size_t after = 0;
};

Context*& current() {
  thread_local Context* context = nullptr;
  return context;
}

std::mutex& one_call_at_a_time() {
  static std::mutex mutex;
  return mutex;
}

template <class Work>
CUresult call(const char* name, const Work& work) {
  const std::scoped_lock lock(one_call_at_a_time());
  Controls& all = controls();
  all.calls.emplace_back(name);
  const bool counts = all.failing_name.empty() || all.failing_name == name;
  if (counts && --all.failing_call == 0) return CUDA_ERROR_LAUNCH_FAILED;
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    return CUDA_SUCCESS;
  } else {
    return work();
  }
}

template <class Work>
CUresult call_in_context(const char* name, const Work& work) {
  if (current() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  return call(name, [&] { return work(*current()); });
}

template <class Work>
CUresult enqueue(const char* name, CUstream stream, const Work& make_work) {
  return call_in_context(name, [&](Context& context) {
    expect(reinterpret_cast<Context*>(stream) == &context, "the stream is not this context's");
    context.waiting.emplace_back(make_work(context));
  });
}

CUresult give_back(const char* name, const std::function<void(Context&)>& work) {
  return call_in_context(name, [&](Context& context) {
    expect(context.waiting.empty(), std::string(name) + " while work is pending");
    work(context);
    --controls().resources;
  });
}

void flip_bits(const Launch& launch, int faulty_set) {
  for (std::size_t set = 0; set < launch.sets; ++set) {
    if (faulty_set >= 0 && set != static_cast<std::size_t>(faulty_set)) continue;
    double& fees = launch.summaries[set].fees;
    fees = std::bit_cast<double>(std::bit_cast<std::uint64_t>(fees) ^ 1U);
  }
}

}  // namespace

}  // namespace lockstep::stand_in

using namespace lockstep::stand_in;
using lockstep::Launch;

extern "C" {

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "a failure of the stand-in";
  return CUDA_SUCCESS;
}
CUresult cuInit(unsigned /*flags*/) {
  return call("cuInit", [] {});
}
CUresult cuDriverGetVersion(int* version) {
  return call("cuDriverGetVersion", [&] { *version = controls().driver_version; });
}
CUresult cuDeviceGetCount(int* count) {
  return call("cuDeviceGetCount", [&] { *count = controls().devices; });
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call("cuDeviceGet", [&] { *device = ordinal; });
}
CUresult cuDeviceGetName(char* name, int length, CUdevice /*device*/) {
  return call("cuDeviceGetName", [&] { std::strncpy(name, "test stand-in, not a GPU", length); });
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  return call("cuDeviceGetAttribute", [&] {
    const Controls& all = controls();
    *value =
        std::map<CUdevice_attribute, int>{
            {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, all.multiprocessors},
            {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, all.double_slowdown},
            {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, all.capability / 10},
            {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, all.capability % 10}}
            .at(which);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return call("cuDevicePrimaryCtxRetain", [&] {
    static auto* const contexts = new std::map<int, Context>;
    (*contexts)[device].ordinal = device;
    *context = reinterpret_cast<CUcontext>(&(*contexts)[device]);
    ++controls().resources;
  });
}
CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) {
  return call("cuDevicePrimaryCtxRelease", [] { --controls().resources; });
}
CUresult cuCtxSetCurrent(CUcontext context) {
  return call("cuCtxSetCurrent", [&] { current() = reinterpret_cast<Context*>(context); });
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  return call_in_context("cuMemGetInfo", [&](const Context& context) {
    *total = controls().memory;
    *free = *total - std::min(*total, context.device.used());
  });
}
CUresult cuMemAlloc(CUdeviceptr* memory, std::size_t bytes) {
  return call_in_context("cuMemAlloc", [&](Context& context) {
    if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
    if (context.device.used() + bytes > controls().memory) return CUDA_ERROR_OUT_OF_MEMORY;
    *memory = std::bit_cast<CUdeviceptr>(context.device.allocate(bytes));
    controls().most_memory = std::max(controls().most_memory, context.device.used());
    ++controls().resources;
    return CUDA_SUCCESS;
  });
}
CUresult cuMemFree(CUdeviceptr memory) {
  return give_back("cuMemFree",
                   [&](Context& context) { context.device.free(std::bit_cast<void*>(memory)); });
}
CUresult cuMemAllocHost(void** memory, std::size_t bytes) {
  return call_in_context("cuMemAllocHost", [&](Context& context) {
    *memory = context.pinned.allocate(bytes);
    ++controls().resources;
  });
}
CUresult cuMemFreeHost(void* memory) {
  return give_back("cuMemFreeHost", [&](Context& context) { context.pinned.free(memory); });
}

// Each context has one stream, so the context's handle serves as the stream's.
CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  return call_in_context("cuStreamCreate", [&](Context& context) {
    *stream = reinterpret_cast<CUstream>(&context);
    ++controls().resources;
  });
}
CUresult cuStreamDestroy(CUstream /*stream*/) {
  return give_back("cuStreamDestroy", [](Context& /*context*/) {});
}
CUresult cuStreamSynchronize(CUstream /*stream*/) {
  return call_in_context("cuStreamSynchronize",
                         [](Context& context) { context.finish(context.queued()); });
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  return call_in_context("cuEventCreate", [&](Context& /*context*/) {
    *event = reinterpret_cast<CUevent>(new Event);
    ++controls().resources;
  });
}
CUresult cuEventDestroy(CUevent event) {
  return give_back("cuEventDestroy",
                   [&](Context& /*context*/) { delete reinterpret_cast<Event*>(event); });
}
CUresult cuEventRecord(CUevent event, CUstream /*stream*/) {
  return call_in_context("cuEventRecord", [&](const Context& context) {
    reinterpret_cast<Event*>(event)->after = context.queued();
  });
}
CUresult cuEventSynchronize(CUevent event) {
  return call_in_context("cuEventSynchronize", [&](Context& context) {
    context.finish(reinterpret_cast<Event*>(event)->after);
  });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return call_in_context("cuModuleLoadData", [&](Context& /*context*/) {
    struct Header {
      std::uint32_t magic;
      std::uint16_t version;
      std::uint16_t own_bytes;
      std::uint64_t other_bytes;
    };
    if (std::bit_cast<std::uintptr_t>(image) % alignof(Header) != 0)
      return CUDA_ERROR_INVALID_IMAGE;
    const auto& header = *static_cast<const Header*>(image);
    if (header.magic != 0xBA55ED50) return CUDA_ERROR_INVALID_IMAGE;
    *module = reinterpret_cast<CUmodule>(new std::string_view(
        static_cast<const char*>(image), header.own_bytes + header.other_bytes));
    ++controls().resources;
    return CUDA_SUCCESS;
  });
}
CUresult cuModuleUnload(CUmodule module) {
  return give_back("cuModuleUnload", [&](Context& /*context*/) {
    delete reinterpret_cast<std::string_view*>(module);
  });
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return call_in_context("cuModuleGetFunction", [&](Context& /*context*/) {
    const std::string symbol = std::string(".text.") + name + '\0';
    if (reinterpret_cast<std::string_view*>(module)->find(symbol) == std::string_view::npos) {
      return CUDA_ERROR_NOT_FOUND;
    }
    *function = std::bit_cast<CUfunction>(find_kernel(name));
    return *function == nullptr ? CUDA_ERROR_NOT_FOUND : CUDA_SUCCESS;
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr address, const void* from, std::size_t bytes,
                           CUstream stream) {
  return enqueue("cuMemcpyHtoDAsync", stream, [=](const Context& context) {
    void* const to = std::bit_cast<void*>(address);
    expect(context.device.holds(to, bytes) && context.pinned.holds(from, bytes),
           "a copy that is not from pinned memory to the device's");
    controls().bytes_in += bytes;
    return [=, as_it_was = std::string(static_cast<const char*>(from), bytes)] {
      expect(std::memcmp(from, as_it_was.data(), bytes) == 0, "a buffer is reused while pending");
      std::memcpy(to, from, bytes);
    };
  });
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr address, std::size_t bytes, CUstream stream) {
  return enqueue("cuMemcpyDtoHAsync", stream, [=](const Context& context) {
    const void* const from = std::bit_cast<void*>(address);
    expect(context.device.holds(from, bytes) && context.pinned.holds(to, bytes),
           "a copy that is not from the device's memory to pinned");
    return [=] { std::memcpy(to, from, bytes); };
  });
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to_address, CUdeviceptr from_address, std::size_t bytes,
                           CUstream stream) {
  return enqueue("cuMemcpyDtoDAsync", stream, [=](const Context& context) {
    void* const to = std::bit_cast<void*>(to_address);
    const void* const from = std::bit_cast<void*>(from_address);
    expect(context.device.holds(from, bytes) && context.device.holds(to, bytes),
           "a copy that is not within the device's memory");
    return [=] { std::memcpy(to, from, bytes); };
  });
}
CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z,
                        unsigned /*shared_bytes*/, CUstream stream, void** arguments,
                        void** /*extra*/) {
  const Launch launch = *static_cast<const Launch*>(*arguments);
  if (launch.finishes && controls().failing_launch > 0) {
    if (--controls().failing_launch == 0) return CUDA_ERROR_LAUNCH_FAILED;
  }
  return enqueue("cuLaunchKernel", stream, [=](const Context& context) {
    expect(blocks > 0 && blocks_y * blocks_z * threads_y * threads_z == 1,
           "a grid of a wrong shape");
    Controls& all = controls();
    if (launch.finishes) {
      all.batches.push_back(launch.sets);
      all.launches_on.push_back(context.ordinal);
    }
    const bool faulty =
        launch.finishes && all.faulty_launch > 0 && std::ssize(all.batches) >= all.faulty_launch;
    return [=, &context] {
      run_grid(context, *std::bit_cast<const HostKernel*>(function), launch, blocks, threads);
      if (faulty) flip_bits(launch, controls().faulty_set);
    };
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
