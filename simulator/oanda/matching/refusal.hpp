#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "exchange/transport/message.hpp"

namespace lockstep::sim::oanda {

/// An error that becomes a reply with its status and an errorMessage.
struct Refusal : std::runtime_error {
  Refusal(unsigned number, const std::string& message, std::string name = {})
      : std::runtime_error(message), status(number), code(std::move(name)) {}

  HttpResponse reply() const;

  unsigned status;
  std::string code;  ///< The reply's errorCode, if it has one.
};

[[noreturn]] void refuse_value(std::string_view name);

/// Throws a Refusal unless the request bears the token. An empty one lets any in.
void check_token(const HttpRequest& request, std::string_view token);

}  // namespace lockstep::sim::oanda
