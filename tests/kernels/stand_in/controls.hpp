// A stand-in for NVIDIA's driver, which runs the real kernel body on the host. Like the driver it
// defers work until someone waits for it. Unlike it, it notes misuse and fails on request.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace lockstep::stand_in {

struct Controls {
  int devices = 1;
  int capability = 90;
  int driver_version = 99'000;
  int multiprocessors = 2;
  int double_slowdown = 2;
  std::size_t memory = std::size_t{1} << 28U;

  /// The call that fails, counted from 1 among those of this name, or of any for an empty one.
  std::string failing_name;
  int failing_call = 0;
  /// From this launch on, counted from 1, the last bit of one set's fees is flipped, or of all.
  int faulty_launch = 0;
  int faulty_set = -1;
  /// Traces which thread writes which word of the workspace. It is slow.
  bool audit = false;

  // What has happened.
  std::vector<std::string> calls;
  std::vector<std::string> misuse;
  std::vector<std::size_t> batches;  ///< Sets in each launch.
  std::vector<int> launches_on;      ///< [launch]: its device.
  std::size_t bytes_in = 0;
  std::size_t words_in_turns = 0;  ///< Audited words whose neighbour is the next thread's.
  int resources = 0;               ///< Taken and not given back.
};

/// Read it while no job runs. In another program, the variables STAND_IN_FAILING_LAUNCH and
/// STAND_IN_FAULTY_LAUNCH set it.
__attribute__((visibility("default"))) Controls& controls();

}  // namespace lockstep::stand_in
