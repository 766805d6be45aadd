#include "exchange/venues/oanda/transaction_stream.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace lockstep::oanda {
namespace {

/// Three heartbeats.
constexpr Millis longest_silence = 15 * millis_per_second;

}  // namespace

void TransactionStream::pump(const std::function<HttpRequest()>& request) {
  if (wire_.now() < due_) return;
  if (state_ != State::closed) {
    replace();
    return;
  }
  state_ = State::opening;
  opened_at_ = wire_.now();
  due_ = opened_at_ + longest_silence;
  wire_.open_stream(request(), {.opened =
                                    [this] {
                                      state_ = State::open;
                                      ring_(0);
                                    },
                                .received = [this](const std::string& text) { receive(text); },
                                .lost =
                                    [this](const TransportError& error) {
                                      replace(std::chrono::milliseconds(error.retry_after).count());
                                    }});
}

void TransactionStream::receive(const std::string& text) {
  due_ = wire_.now() + longest_silence;
  TransactionId latest = 0;
  try {
    latest = parse_transaction_line(split(text, '\n').back());
  } catch (const BadPayload& error) {
    malformed_.note(error, text);
  }
  ring_(latest);
}

void TransactionStream::replace(Millis wait_at_least) {
  if (is_open() && wire_.now() - opened_at_ > 2 * longest_silence) backoff_.reset();
  wire_.close_stream();
  state_ = State::closed;
  due_ = wire_.now() + std::max<Millis>(backoff_.next().count(), wait_at_least);
}

}  // namespace lockstep::oanda
