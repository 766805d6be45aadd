// One attempt to hand alerts to a receiver, and what its answer means.
#pragma once

#include <chrono>
#include <span>
#include <string>

#include "daemon/alerts/channel.hpp"
#include "exchange/transport/message.hpp"
#include "exchange/transport/tls.hpp"

namespace lockstep {

/// Gives null for a channel without TLS.
TlsContext tls_for(const Channel& channel, const AlertConfig& config);

HttpRequest alert_request(const Channel& channel, std::string_view sender,
                          std::span<const Alert> alerts);

struct Receipt {
  enum class Verdict : std::uint8_t { taken, try_again, refused, moved };

  Verdict verdict = Verdict::taken;
  std::string reason;           ///< The receiver's own words, with the channel's credential hidden.
  std::chrono::seconds wait{};  ///< How long a 429 reply asks to wait.
  std::string new_chat;         ///< Where Telegram has moved the chat.

  static Receipt of(const Channel& channel, const HttpResponse& reply);
  static Receipt of(const TransportError& error);
};

/// Tells the operator which setting to change after Telegram has moved a chat.
std::string describe_moved_chat(std::string_view old_chat, std::string_view new_chat);

}  // namespace lockstep
