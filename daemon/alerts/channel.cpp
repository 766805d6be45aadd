#include "daemon/alerts/channel.hpp"

#include <algorithm>

#include "base/json.hpp"

namespace lockstep {
namespace {

std::string escape_for_slack(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    switch (letter) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

/// A code block shows its text as it is, unless that ends the block.
std::string as_code_block(std::string text) {
  std::ranges::replace(text, '`', '\'');
  return "```\n" + text + "\n```";
}

}  // namespace

Channel Channel::at(Kind kind, const Secret& url) {
  const std::string& text = url.reveal();
  const std::size_t scheme_end = text.find("://");
  const std::size_t host_end = std::min(text.find_first_of("/?", scheme_end + 3), text.size());
  const auto is_foreign = [](unsigned char letter) {
    return letter <= ' ' || letter > '~' || letter == '#';
  };
  try {
    if (std::ranges::any_of(text, is_foreign)) throw InputError("it is not one word");
    const std::string target = text.substr(host_end);
    return {kind, Url::parse(text.substr(0, host_end), "http"),
            Secret(target.starts_with('/') ? target : '/' + target)};
  } catch (const InputError&) {
    throw InputError(
        "its source must hold a URL alone, such as https://HOST/PATH, with no user or password");
  }
}

std::string Channel::body(std::string_view sender, std::span<const Alert> alerts) const {
  std::string text = fmt::format("{}:", sender);
  Json list = Json::array();
  for (const Alert& alert : alerts) {
    text += alerts.size() > 1 ? '\n' : ' ';
    // A chat shows only when a message arrived, which would make old news look new.
    if (alert.time < wall_time() - millis_per_minute)
      text += fmt::format("({}) ", format_time(alert.time));
    text += alert.text;
    list.push_back(
        {{"topic", name_of(alert.topic)}, {"time", format_time(alert.time)}, {"text", alert.text}});
  }
  switch (kind) {
    case Kind::slack:
      return to_text({{"text", escape_for_slack(text)}, {"mrkdwn", false}});
    case Kind::discord:
      return to_text(
          {{"content", as_code_block(text)}, {"allowed_mentions", {{"parse", Json::array()}}}});
    case Kind::telegram:
      return to_text({{"chat_id", chat}, {"text", text}});
    case Kind::webhook:
      break;
  }
  return to_text({{"sender", sender}, {"text", text}, {"alerts", list}});
}

}  // namespace lockstep
