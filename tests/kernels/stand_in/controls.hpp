// Controls a stand-in for NVIDIA's driver, which runs the real kernel body on the host. Like the
// real driver, it defers work until someone waits for it. It also records misuse, and fails on
// request.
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

  /// Makes the nth call of this function fail, counted from 1. An empty name counts all calls.
  std::string failing_name;
  int failing_call = 0;
  // The next two count batches, from 1, as `batches` does.
  int failing_launch = 0;  ///< Makes that batch's last launch fail.
  /// From this batch on, flips the last bit of `faulty_set`'s fees, or of all sets' for -1.
  int faulty_launch = 0;
  int faulty_set = -1;
  /// Traces which thread writes which word. It is slow.
  bool audit = false;

  // The members below record what has happened.
  std::vector<std::string> calls;
  std::vector<std::string> misuse;
  std::vector<std::size_t> batches;  ///< The number of sets in each launch that writes summaries.
  std::vector<int> launches_on;      ///< The device of each of those.
  std::size_t tiles = 0;             ///< How many launches have taken sets through rows.
  std::vector<std::size_t> sources;  ///< [series]: how many the latest batch has computed.
  std::size_t most_memory = 0;       ///< The most bytes that a device has had in use.
  std::size_t bytes_in = 0;
  std::size_t words_in_turns = 0;  ///< Audited words whose neighbour is the next thread's.
  int resources = 0;               ///< How many resources are allocated now.
};

/// The stand-in's one set of controls, to be read only while no job runs. In a child process, the
/// variables STAND_IN_FAILING_LAUNCH and STAND_IN_FAULTY_LAUNCH set it.
__attribute__((visibility("default"))) Controls& controls();

}  // namespace lockstep::stand_in
