#include "cli/command.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <CLI/CLI.hpp>

#include "backtest/settings.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

struct Listing {
  const char* name;
  const char* summary;
  void (*declare)(Command&);
};

constexpr std::array listings{
    Listing{"demo", "Paper-trade against a simulated exchange, with nothing to set up",
            declare_demo},
    Listing{"backtest", "Run a strategy over candle files", declare_backtest},
    Listing{"sweep", "Backtest every parameter set of a grid", declare_sweep},
    Listing{"run", "Run the trading daemon", declare_run},
    Listing{"check", "Check a configuration file, without connecting", declare_check},
    Listing{"status", "Show what a running daemon is doing", declare_status},
    Listing{"exchange", "Replay candles as an exchange, to rehearse on", declare_exchange}};

/// CLI11 would first complain of whatever the misspelt word has left missing.
void refuse_unknown_words(CLI::App& app, std::span<const char* const> words) {
  if (words.empty() || std::string_view(words.front()).starts_with('-')) return;
  std::vector<std::string> known;
  known.reserve(listings.size());
  for (const Listing& listing : listings) known.emplace_back(listing.name);
  if (std::ranges::count(known, words.front()) == 0) {
    throw InputError("there is no command {}; {}", excerpt(words.front()),
                     suggest(words.front(), known));
  }

  known.clear();
  for (const CLI::Option* flag : app.get_subcommand(words.front())->get_options()) {
    known.push_back(flag->get_name());
  }
  for (const std::string_view word : words) {
    const std::string_view flag = split(word, '=').front();
    if (flag.starts_with("--") && std::ranges::count(known, flag) == 0) {
      throw InputError("{} has no flag {}; {}", words.front(), excerpt(flag), suggest(flag, known));
    }
  }
}

}  // namespace

void Command::text(const Flag& flag, const UseText& use) {
  const std::string place =
      flag.environment.empty() ? flag.name : fmt::format("{} or {}", flag.name, flag.environment);
  const auto use_each = [place, use](const CLI::results_t& values) {
    for (const std::string& value : values) blaming(place, [&] { use(value); });
    return true;
  };
  CLI::Option* option = app_->add_option(flag.name, use_each, flag.help);
  option->type_name(flag.value)->required(flag.required);
  if (flag.repeatable) option->expected(1, -1)->allow_extra_args();
  if (!flag.environment.empty()) option->envname(flag.environment);
}

void Command::number(const Param& range, const std::string& help,
                     const std::function<void(double)>& use) {
  std::string name = fmt::format("--{}", range.name);
  std::ranges::replace(name, '_', '-');
  text({name, range.whole ? "N" : "X", fmt::format("{} (default {})", help, range.initial)},
       [range, use](const std::string& word) {
         const auto value = parse_number(word);
         if (!value) throw InputError("{} is not a number; write it like 0.5", excerpt(word));
         check_param(range, *value);
         use(*value);
       });
}

void Command::toggle(const std::string& name, const std::string& help, bool& value) {
  app_->add_flag(name, value, help);
}

void Command::run(std::function<void()> action) {
  app_->callback([keep = options_, action = std::move(action)] { action(); });
}

void dispatch(int argc, const char* const* argv) {
  CLI::App app("A trading daemon with a backtester running beside it.", "lockstep");
  app.set_version_flag("--version", "lockstep " LOCKSTEP_VERSION);
  app.require_subcommand(1);
  for (const Listing& listing : listings) {
    Command command(*app.add_subcommand(listing.name, listing.summary));
    listing.declare(command);
  }

  if (argc < 2) throw InputError("name a command\n\n{}", app.help());
  refuse_unknown_words(app, std::span(argv, argc).subspan(1));
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see --help", error.what());
  }
}

}  // namespace lockstep
