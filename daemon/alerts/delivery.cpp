#include "daemon/alerts/delivery.hpp"

#include <algorithm>
#include <cmath>

#include "base/json.hpp"

namespace lockstep {
namespace {

using std::chrono::seconds;

/// Gives null when the body has nothing at that path.
Json field_of(const Json& body, const char* path) {
  const Json::json_pointer place(path);
  return body.is_object() && body.contains(place) ? body.at(place) : Json();
}

/// Telegram and Discord give the wait in the body, and others in a header.
seconds wait_in(const HttpResponse& reply, const Json& body) {
  for (const char* path : {"/parameters/retry_after", "/retry_after"}) {
    if (const Json wait = field_of(body, path); wait.is_number())
      return seconds(static_cast<int>(std::ceil(std::clamp(wait.get<double>(), 0.0, 3600.0))));
  }
  return std::min(wait_asked(reply), seconds(3600));
}

/// Telegram has a `description`, Discord a `message`, and Slack plain text.
std::string words_in(const HttpResponse& reply, const Json& body) {
  for (const char* path : {"/description", "/message", "/error", "/error/message"}) {
    if (const Json words = field_of(body, path); words.is_string()) return words.get<std::string>();
  }
  return reply.body;
}

void hide(std::string& text, std::string_view secret) {
  constexpr std::string_view mark = "[hidden]";
  for (std::size_t at = text.find(secret); at != std::string::npos;
       at = text.find(secret, at + mark.size()))
    text.replace(at, secret.size(), mark);
}

/// Servers quote the path that they were asked for, whole, in part or escaped.
std::string without_target(std::string text, std::string_view target) {
  // Shorter parts are likely to be ordinary words too.
  constexpr std::size_t shortest_part = 6;
  for (const std::string_view whole : {target, target.substr(0, target.find('?'))}) {
    if (whole.size() > 1) hide(text, whole);
  }
  for (const char* separators : {"/?&=:", "/?&=:%+-_.~"}) {
    for (std::size_t start = 0; start < target.size();) {
      const std::size_t end = std::min(target.find_first_of(separators, start), target.size());
      if (end - start >= shortest_part) hide(text, target.substr(start, end - start));
      start = end + 1;
    }
  }
  return without_keys(text);
}

}  // namespace

TlsContext tls_for(const Channel& channel, const AlertConfig& config) {
  return channel.host.tls ? client_tls(config.ca_file) : nullptr;
}

HttpRequest alert_request(const Channel& channel, std::string_view sender,
                          std::span<const Alert> alerts) {
  return {.method = "POST",
          .headers = {{"content-type", "application/json"}},
          .target = channel.target.reveal(),
          .body = channel.body(sender, alerts)};
}

Receipt Receipt::of(const Channel& channel, const HttpResponse& reply) {
  constexpr std::size_t longest_read = 4096;
  if (reply.status / 100 == 2) return {};
  const Json body = parse_json(reply.body.substr(0, longest_read), nullptr, false);
  const std::string words =
      without_target(words_in(reply, body).substr(0, longest_read), channel.target.reveal());
  Receipt receipt{Verdict::refused, fmt::format("HTTP {}", reply.status)};
  if (!trim(words).empty()) receipt.reason += ", " + excerpt(trim(words));

  const Json chat = field_of(body, "/parameters/migrate_to_chat_id");
  if (channel.kind == Channel::Kind::telegram && chat.is_number_integer() &&
      to_text(chat) != channel.chat) {
    receipt.verdict = Verdict::moved;
    receipt.new_chat = to_text(chat);
  } else if (reply.status >= 500 || reply.status == 408 || reply.status == 429) {
    receipt.verdict = Verdict::try_again;
    if (reply.status == 429) receipt.wait = wait_in(reply, body);
  }
  return receipt;
}

Receipt Receipt::of(const TransportError& error) {
  // The text of any other error names the request's target, which is secret.
  const bool is_unsent = dynamic_cast<const NotSent*>(&error) != nullptr;
  return {Verdict::try_again, is_unsent ? error.what() : "no reply"};
}

std::string describe_moved_chat(std::string_view old_chat, std::string_view new_chat) {
  return fmt::format(
      R"(Telegram has moved the chat {0} to {1}, where alerts now go; set alerts.telegram_chat = "{1}")",
      old_chat, new_chat);
}

}  // namespace lockstep
