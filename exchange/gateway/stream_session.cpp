#include "exchange/gateway/stream_session.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::gateway {

void StreamSession::open(HttpRequest request, Millis patience,
                         BrokerTransport::StreamHandlers handlers) {
  state_ = State::opening;
  due_ = transport_.now() + patience;
  transport_.open_stream(std::move(request), std::move(handlers));
}

void StreamSession::establish(Millis since) {
  state_ = State::up;
  up_since_ = since;
}

void StreamSession::drop(Millis wait_at_least) {
  if (is_up() && transport_.now() - up_since_ > stable_after_) backoff_.reset();
  transport_.close_stream();
  state_ = State::closed;
  due_ = transport_.now() + std::max<Millis>(backoff_.next().count(), wait_at_least);
}

}  // namespace lockstep::gateway
