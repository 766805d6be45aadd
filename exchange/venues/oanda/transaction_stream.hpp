#pragma once

#include <functional>

#include "exchange/gateway/stream_session.hpp"
#include "exchange/venues/oanda/transactions.hpp"

namespace lockstep::oanda {

/// Keeps the stream of transactions open, only to hear that the log has grown.
class TransactionStream {
 public:
  /// `on_news` is given the latest id, or 0 when some may have been missed.
  TransactionStream(BrokerTransport& transport, std::function<void(TransactionId)> on_news)
      : transport_(transport), on_news_(std::move(on_news)) {}

  /// Opens the stream when that is due, and replaces one that has gone silent.
  void pump(const std::function<HttpRequest()>& request);
  bool is_open() const { return session_.is_up(); }

 private:
  /// Three heartbeats take this long.
  static constexpr Millis longest_silence = 15 * millis_per_second;

  void receive(const std::string& text);

  BrokerTransport& transport_;
  std::function<void(TransactionId)> on_news_;
  gateway::StreamSession session_{transport_, 2 * longest_silence};
  MalformedFrames malformed_;
};

}  // namespace lockstep::oanda
