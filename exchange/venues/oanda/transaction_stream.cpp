#include "exchange/venues/oanda/transaction_stream.hpp"

#include "base/text.hpp"

namespace lockstep::oanda {

void TransactionStream::pump(const std::function<HttpRequest()>& request) {
  if (session_.is_overdue()) {
    session_.drop();
  } else if (session_.may_open()) {
    const auto opened = [this, began = transport_.now()] {
      session_.establish(began);
      on_news_(0);
    };
    const auto lost = [this](const TransportError& error) {
      session_.drop(std::chrono::milliseconds(error.retry_after).count());
    };
    session_.open(request(), longest_silence,
                  {opened, [this](const std::string& text) { receive(text); }, lost});
  }
}

void TransactionStream::receive(const std::string& text) {
  session_.set_deadline(transport_.now() + longest_silence);
  TransactionId latest = 0;
  try {
    latest = parse_transaction_line(split(text, '\n').back());
  } catch (const BadPayload& error) {
    malformed_.note(error, text);
  }
  on_news_(latest);
}

}  // namespace lockstep::oanda
