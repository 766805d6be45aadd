#include "exchange/core/bad_payload.hpp"

#include <bit>

#include "base/log.hpp"
#include "base/text.hpp"

namespace lockstep {

TransportError malformed_reply(const Url& host, std::string_view call, const BadPayload& error,
                               std::string_view body) {
  return TransportError(fmt::format("{} gave a malformed reply to {} ({}): {}", host.address.text(),
                                    call, error.what(), excerpt(body)));
}

void MalformedFrames::note(const BadPayload& error, std::string_view frame) {
  constexpr std::size_t always_logged = 10;
  ++count_;
  if (count_ > always_logged && !std::has_single_bit(count_)) return;
  log_warning("venue: ignored malformed frame {} ({}): {}", count_, error.what(), excerpt(frame));
}

}  // namespace lockstep
