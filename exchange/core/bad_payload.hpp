#pragma once

#include <cstddef>
#include <stdexcept>
#include <string_view>

#include "exchange/transport/message.hpp"

namespace lockstep {

/// Thrown by every parser of a venue's payloads.
struct BadPayload : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The error for a reply to `call` that could not be parsed. Asking again may well succeed.
TransportError malformed_reply(const Url& host, std::string_view call, const BadPayload& error,
                               std::string_view body);

/// Logs a stream's malformed frames, ever more rarely, so that a flood cannot fill the disk.
class MalformedFrames {
 public:
  void note(const BadPayload& error, std::string_view frame);

 private:
  std::size_t count_ = 0;
};

}  // namespace lockstep
