// The client ids of a daemon's orders, by which it knows them in a venue's history.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep {

/// What an order is for, as the letter in its client id.
enum class Purpose : char { opening = 'o', addition = 'a', exit = 'x', stop = 's', target = 't' };

/// A client id is ls-FOLDER-NUMBER-, and then the purpose, the run and the bot. Venues take 36
/// characters.
struct OrderMark {
  static constexpr std::size_t run_size = 5;
  static constexpr std::size_t bot_size = 6;

  std::string folder;  ///< Drawn for the journal, so a copy or a backup of it has the same.
  std::string bot;     ///< Follows from the configuration, so it outlasts the journal.
  std::string run;     ///< Drawn at each start, so that no two daemons give out the same id.

  std::string client_id(std::int64_t number, Purpose purpose) const {
    return "ls-" + folder + "-" + std::to_string(number) + "-" + static_cast<char>(purpose) + run +
           bot;
  }

  /// Names a cancellation, for a venue that lists a cancelled order under that name.
  std::string cancel_id(std::int64_t number, Purpose purpose) const {
    std::string id = client_id(number, purpose);
    return id.insert(id.rfind('-'), "c");
  }

  bool is_on(std::string_view id) const {
    return id.starts_with("ls-" + folder + "-") || (purpose_of(id) && id.ends_with(bot));
  }
  bool is_from_this_run(std::string_view id) const { return is_on(id) && id.ends_with(run + bot); }

  /// Gives nothing for an id of another form.
  static std::optional<Purpose> purpose_of(std::string_view id) {
    const std::string_view last = id.substr(id.rfind('-') + 1);
    if (!id.starts_with("ls-") || last.size() != 1 + run_size + bot_size ||
        std::string_view("oaxst").find(last.front()) == std::string_view::npos) {
      return std::nullopt;
    }
    return static_cast<Purpose>(last.front());
  }
};

}  // namespace lockstep
