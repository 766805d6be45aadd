#include "kernels/cuda/driver.hpp"

#include <array>
#include <bit>
#include <iostream>

#include <cuda.h>
#include <dlfcn.h>

#include "kernels/cuda/device/launch.hpp"
#include "kernels/cuda/gpus.hpp"

namespace lockstep {

struct DriverCalls {
  /// One of the driver's functions, wrapped so that a failed call throws.
  template <class Function>
  struct Checked {
    const DriverCalls* all;
    const char* name;
    Function* unchecked = reinterpret_cast<Function*>(all->find(name));

    template <class... Arguments>
    void operator()(Arguments... arguments) const {
      all->check(name, unchecked(arguments...));
    }
  };

  void* library;

  void* find(const char* name) const {
    void* const found = dlsym(library, name);
    if (found != nullptr) return found;
    throw DeviceError(std::string("the NVIDIA driver is too old: it has no ") + name);
  }

  void check(const char* call, CUresult result) const {
    if (result == CUDA_SUCCESS) return;
    const char* text = nullptr;
    if (error_text.unchecked(result, &text) != CUDA_SUCCESS) text = "an unknown error";
    throw DeviceError(std::string(call) + " failed: " + text + " (" + std::to_string(result) + ")",
                      result != CUDA_ERROR_OUT_OF_MEMORY && result != CUDA_ERROR_NO_BINARY_FOR_GPU);
  }

// cuda.h maps some names to versioned ones. The extra macro lets that happen before they are
// quoted.
#define LOCKSTEP_QUOTED(name) #name
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the member
#define LOCKSTEP_CALL(member, name) \
  Checked<decltype(name)> member { this, LOCKSTEP_QUOTED(name) }
  // NOLINTEND(bugprone-macro-parentheses)
  LOCKSTEP_CALL(error_text, cuGetErrorString);
  LOCKSTEP_CALL(init, cuInit);
  LOCKSTEP_CALL(version, cuDriverGetVersion);
  LOCKSTEP_CALL(device_count, cuDeviceGetCount);
  LOCKSTEP_CALL(device, cuDeviceGet);
  LOCKSTEP_CALL(device_name, cuDeviceGetName);
  LOCKSTEP_CALL(attribute, cuDeviceGetAttribute);
  LOCKSTEP_CALL(retain_context, cuDevicePrimaryCtxRetain);
  LOCKSTEP_CALL(release_context, cuDevicePrimaryCtxRelease);
  LOCKSTEP_CALL(set_context, cuCtxSetCurrent);
  LOCKSTEP_CALL(memory_info, cuMemGetInfo);
  LOCKSTEP_CALL(allocate, cuMemAlloc);
  LOCKSTEP_CALL(free, cuMemFree);
  LOCKSTEP_CALL(allocate_pinned, cuMemAllocHost);
  LOCKSTEP_CALL(free_pinned, cuMemFreeHost);
  LOCKSTEP_CALL(make_stream, cuStreamCreate);
  LOCKSTEP_CALL(destroy_stream, cuStreamDestroy);
  LOCKSTEP_CALL(wait_for_stream, cuStreamSynchronize);
  LOCKSTEP_CALL(make_event, cuEventCreate);
  LOCKSTEP_CALL(destroy_event, cuEventDestroy);
  LOCKSTEP_CALL(record_event, cuEventRecord);
  LOCKSTEP_CALL(wait_for_event, cuEventSynchronize);
  LOCKSTEP_CALL(load, cuModuleLoadData);
  LOCKSTEP_CALL(unload, cuModuleUnload);
  LOCKSTEP_CALL(function, cuModuleGetFunction);
  LOCKSTEP_CALL(copy_in, cuMemcpyHtoDAsync);
  LOCKSTEP_CALL(copy_out, cuMemcpyDtoHAsync);
  LOCKSTEP_CALL(copy_within, cuMemcpyDtoDAsync);
  LOCKSTEP_CALL(launch, cuLaunchKernel);
#undef LOCKSTEP_CALL
#undef LOCKSTEP_QUOTED
};

namespace {

CUdeviceptr address(const void* pointer) { return std::bit_cast<CUdeviceptr>(pointer); }

/// A destructor cannot throw, so a failure to free a resource is only printed.
template <class Work>
void without_throwing(const Work& work) noexcept {
  try {
    work();
  } catch (const DeviceError& error) {
    std::cerr << "While cleaning up on the GPU, " << error.what() << '\n';
  }
}

}  // namespace

Driver::Driver(const std::string& library) {
  // The library is never unloaded, because the driver starts threads of its own.
  void* const loaded = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (loaded == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps it for each thread
    throw DeviceError(std::string("there is no NVIDIA driver (") + dlerror() + ")");
  }
  // It is constructed in place, since its members point back to it.
  calls_.reset(new DriverCalls{loaded});  // NOLINT(modernize-make-shared)
  calls_->init(0U);
  int version = 0;
  calls_->version(&version);
  if (version / 1000 < CUDA_VERSION / 1000) {
    throw DeviceError("the NVIDIA driver is for CUDA " + std::to_string(version / 1000) +
                      ", and Lockstep was built with CUDA " + std::to_string(CUDA_VERSION / 1000) +
                      "; update the driver, or build with an older toolkit");
  }
}

int Driver::devices() const {
  int count = 0;
  calls_->device_count(&count);
  return count;
}

/// Any thread may drop the last copy, so the context is made current first.
template <class Release>
Handle Device::owned(void* resource, Release release) const {
  return {resource, [calls = calls_, context = context_, release](void* held) {
            without_throwing([&] {
              calls->set_context(static_cast<CUcontext>(context.get()));
              release(*calls, held);
            });
          }};
}

Device::Device(const Driver& driver, int ordinal) : calls_(driver.calls_) {
  CUdevice device = 0;
  calls_->device(&device, ordinal);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    calls_->attribute(&value, which, device);
    return value;
  };
  std::array<char, 256> name{};
  calls_->device_name(name.data(), static_cast<int>(name.size()) - 1, device);
  facts_ = {name.data(), attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)};
  const int capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (capability < 75) {
    throw DeviceError(facts_.name + " is sm_" + std::to_string(capability) +
                      ", and Lockstep needs sm_75 or newer");
  }

  CUcontext context = nullptr;
  calls_->retain_context(&context, device);
  context_ = {context, [calls = calls_, device](void* /*context*/) {
                without_throwing([&] { calls->release_context(device); });
              }};
  activate();
  CUstream stream = nullptr;
  calls_->make_stream(&stream, CU_STREAM_NON_BLOCKING);
  stream_ = owned(stream, [](const DriverCalls& calls, void* held) {
    calls.destroy_stream(static_cast<CUstream>(held));
  });
}

void Device::activate() const { calls_->set_context(static_cast<CUcontext>(context_.get())); }

std::size_t Device::free_memory() const {
  std::size_t free = 0;
  std::size_t total = 0;
  calls_->memory_info(&free, &total);
  return free;
}

Handle Device::allocate(std::size_t bytes) const {
  CUdeviceptr memory = 0;
  calls_->allocate(&memory, bytes);
  return owned(std::bit_cast<void*>(memory),
               [](const DriverCalls& calls, void* held) { calls.free(address(held)); });
}

Handle Device::allocate_pinned(std::size_t bytes) const {
  void* memory = nullptr;
  calls_->allocate_pinned(&memory, bytes);
  return owned(memory, [](const DriverCalls& calls, void* held) { calls.free_pinned(held); });
}

Handle Device::make_event() const {
  CUevent event = nullptr;
  // The event blocks instead of spinning, so that a waiting thread leaves its core to others.
  calls_->make_event(&event, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
  return owned(event, [](const DriverCalls& calls, void* held) {
    calls.destroy_event(static_cast<CUevent>(held));
  });
}

Handle Device::load(std::string_view image) const {
  CUmodule module = nullptr;
  calls_->load(&module, image.data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
  return owned(module, [](const DriverCalls& calls, void* held) {
    calls.unload(static_cast<CUmodule>(held));
  });
}

void* Device::kernel(const Handle& module, const std::string& name) const {
  CUfunction found = nullptr;
  calls_->function(&found, static_cast<CUmodule>(module.get()), name.c_str());
  return found;
}

void Device::copy_in(void* to, const void* pinned, std::size_t bytes) const {
  calls_->copy_in(address(to), pinned, bytes, static_cast<CUstream>(stream_.get()));
}

void Device::copy_out(void* pinned, const void* from, std::size_t bytes) const {
  calls_->copy_out(pinned, address(from), bytes, static_cast<CUstream>(stream_.get()));
}

void Device::copy_within(void* to, const void* from, std::size_t bytes) const {
  calls_->copy_within(address(to), address(from), bytes, static_cast<CUstream>(stream_.get()));
}

void Device::launch(void* kernel, const Launch& arguments, std::size_t threads) const {
  constexpr unsigned each = block_threads;
  const auto blocks = static_cast<unsigned>((threads + each - 1) / each);
  Launch copy = arguments;
  std::array<void*, 1> all{&copy};
  calls_->launch(static_cast<CUfunction>(kernel), blocks, 1U, 1U, each, 1U, 1U, 0U,
                 static_cast<CUstream>(stream_.get()), all.data(), nullptr);
}

void Device::record(const Handle& event) const {
  calls_->record_event(static_cast<CUevent>(event.get()), static_cast<CUstream>(stream_.get()));
}

void Device::wait_for(const Handle& event) const {
  calls_->wait_for_event(static_cast<CUevent>(event.get()));
}

void Device::drain() const noexcept {
  without_throwing([&] { calls_->wait_for_stream(static_cast<CUstream>(stream_.get())); });
}

}  // namespace lockstep
