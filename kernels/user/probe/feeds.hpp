// Notices an indicator that is fed twice on one candle, and a misused SharedSeries. Only the probe
// is compiled with it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "strategy/candle.hpp"

namespace lockstep_probe {

struct CallSite {
  const char* file = "";
  int line = 0;
};

/// As a default argument, it gives the caller's line.
constexpr CallSite call_site(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return {file, line};
}

using Hash = std::uint64_t;

inline Hash mixed(Hash hash, std::uint64_t word) {
  return std::rotl((hash ^ word) * 0x9E3779B97F4A7C15U, 29);
}

template <class Input>
Hash with_input(Hash hash, const Input& input) {
  if constexpr (std::is_convertible_v<const Input&, const lockstep::Candle&>) {
    const lockstep::Candle& candle = input;
    return with_input(mixed(hash, static_cast<std::uint64_t>(candle.time)), candle.close);
  } else {
    return mixed(hash, std::bit_cast<std::uint64_t>(static_cast<double>(input)));
  }
}

/// One call of an indicator.
struct Feed {
  CallSite site;
  Hash callers = 0;  ///< A hash of the call stack, which only the iterations of one loop share.
  Hash inputs = 0;
};

/// A loop in a strategy that feeds an indicator. It may rightly feed several values on one candle,
/// such as the bricks of a Renko chart, and some may be equal. It counts as a mistake only if it
/// never does anything but repeat its input, over many different inputs.
struct FeedingLoop {
  Hash callers = 0;
  bool varies = false;
  std::array<Hash, 16> repeated{};  ///< The distinct inputs that it has repeated.
  std::size_t count = 0;

  bool only_repeats(const Feed& earlier, const Feed& later) {
    varies = varies || earlier.inputs != later.inputs;
    if (varies) return false;
    bool is_known = false;
    for (std::size_t index = 0; index < count; ++index) is_known |= repeated[index] == later.inputs;
    if (!is_known && count < repeated.size()) repeated[count++] = later.inputs;
    return count == repeated.size();
  }
};

/// The state that the probe's run shares with the monitored indicators.
struct FeedMonitor {
  std::int64_t candle = 0;            ///< The candle's number from 1, or 0 during a constructor.
  const void* outer_frame = nullptr;  ///< The stack frame of the function that calls the strategy.
  lockstep::Candle traded;
  bool has_found = false;
  const char* mistake = "twice";  ///< mistakes.cpp knows these words.
  CallSite first;
  CallSite second;
  std::array<FeedingLoop, 64> loops{};

  /// Hashes the call stack. It relies on the frame pointers of an unoptimised build: on x86-64 and
  /// 64-bit ARM, a frame starts with its caller's frame and the return address.
  __attribute__((noinline)) Hash callers() const {
    struct Frame {
      const Frame* caller;
      std::uintptr_t return_address;
    };
    Hash hash = 0;
    const auto* frame = static_cast<const Frame*>(__builtin_frame_address(0));
    for (; frame < outer_frame && frame->caller > frame; frame = frame->caller) {
      hash = mixed(hash, frame->return_address);
    }
    return hash;
  }

  void judge(const Feed& earlier, const Feed& later) {
    if (has_found || (earlier.callers == later.callers && !is_wrong_loop(earlier, later))) return;
    has_found = true;
    first = earlier.site;
    second = later.site;
  }

  void find(const char* its_name, CallSite site) {
    if (has_found) return;
    has_found = true;
    mistake = its_name;
    first = second = site;
  }

  bool is_wrong_loop(const Feed& earlier, const Feed& later) {
    for (FeedingLoop& loop : loops) {
      if (loop.callers == 0) loop.callers = later.callers;
      if (loop.callers == later.callers) return loop.only_repeats(earlier, later);
    }
    return false;
  }
};

inline FeedMonitor monitor;

/// Remembers the latest call of one indicator. A copy of an indicator is not checked on its first
/// candle, since a strategy may use a copy to look a step ahead, or feed a new one a whole series.
class FeedHistory {
 public:
  template <class... Inputs>
  void note(CallSite site, const Inputs&... inputs) {
    if (monitor.candle == 0) return;
    Feed feed{site, monitor.callers()};
    ((feed.inputs = with_input(feed.inputs, inputs)), ...);
    if (owner_ != this) {
      owner_ = this;
      first_candle_ = monitor.candle;
    }
    if (latest_candle_ == monitor.candle && first_candle_ != monitor.candle) {
      monitor.judge(latest_, feed);
    }
    latest_candle_ = monitor.candle;
    latest_ = feed;
  }

 private:
  const FeedHistory* owner_ = nullptr;
  std::int64_t first_candle_ = 0;
  std::int64_t latest_candle_ = 0;
  Feed latest_;
};

}  // namespace lockstep_probe
