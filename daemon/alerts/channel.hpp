// Where alerts go, and what each kind of receiver expects.
#pragma once

#include <array>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "base/secret.hpp"
#include "base/time/time.hpp"
#include "exchange/transport/address.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(Topic, trades, guards, promotions, outages, summary);

struct Alert {
  Topic topic = Topic::guards;
  Millis time = 0;
  std::string text;
};

struct Channel {
  enum class Kind : std::uint8_t { webhook, slack, discord, telegram };

  Kind kind = Kind::webhook;
  Url host;       ///< This has no path, so it may be logged.
  Secret target;  ///< The path and the query, which are the credential.
  std::string chat;

  /// Throws an InputError that does not quote the URL.
  static Channel at(Kind kind, const Secret& url);

  /// The most text that one message may hold, with room for escapes.
  static constexpr std::size_t longest_text = 1800;
  /// Makes the request's JSON, in which no alert's text can become markup or a mention.
  std::string body(std::string_view sender, std::span<const Alert> alerts) const;
};

template <>
inline constexpr std::array enum_names<Channel::Kind>{"webhook", "slack", "discord", "telegram"};

struct AlertConfig {
  std::vector<Channel> channels;
  std::set<Topic> topics{Topic::trades, Topic::guards, Topic::promotions, Topic::outages,
                         Topic::summary};
  std::string name = "Lockstep";
  std::filesystem::path ca_file;
};

}  // namespace lockstep
