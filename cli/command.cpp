#include "cli/command.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <CLI/CLI.hpp>

#include "backtest/settings.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "daemon/api/control.hpp"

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
    Listing{"optimize", "Search for the best parameters, and say whether they are luck",
            declare_optimize},
    Listing{"study", "Show, list and export a search's trials, and write its winner",
            declare_study},
    Listing{"walkforward", "Search window after window, and trade each winner on unseen candles",
            declare_walkforward},
    Listing{"montecarlo", "Run a strategy on many price paths that might have been",
            declare_montecarlo},
    Listing{"strategy", "List strategies, start your own, or build it into a module",
            declare_strategy},
    Listing{"rerun", "Run a saved result again, and compare the digests", declare_rerun},
    Listing{"run", "Run the trading daemon", declare_run},
    Listing{"check", "Check a configuration file, without connecting", declare_check},
    Listing{"doctor", "Show which back ends can run here, and why the others cannot",
            declare_doctor},
    Listing{"status", "Show what a running daemon is doing", declare_status},
    Listing{"explain", "Tell why live trades differ from the backtest's", declare_explain},
    Listing{"calibration", "Show what trading has really cost, and export that for backtests",
            declare_calibration},
    Listing{"exchange", "Replay candles as an exchange, to rehearse on", declare_exchange}};

/// CLI11 would first complain of whatever the misspelt word has left missing.
void refuse_unknown_words(const CLI::App& app, const std::string& command,
                          std::span<const char* const> words) {
  const std::string prefix = command.empty() ? "" : command + " ";
  std::vector<std::string> known;
  for (const CLI::App* choice : app.get_subcommands({})) known.push_back(choice->get_name());
  if (!known.empty()) {
    if (words.empty()) {
      throw InputError("name a {}command\n\n{}", prefix,
                       app.help(command.empty() ? "" : "lockstep"));
    }
    const std::string name = words.front();
    if (name.starts_with('-')) return;
    if (std::ranges::count(known, name) == 0) {
      throw InputError("there is no {}command {}; {}", prefix, excerpt(name), suggest(name, known));
    }
    refuse_unknown_words(*app.get_subcommand(name), prefix + name, words.subspan(1));
    return;
  }

  for (const CLI::Option* flag : app.get_options()) {
    if (flag->nonpositional()) known.push_back(flag->get_name());
  }
  for (const std::string_view word : words) {
    if (word == "--") return;
    const std::string_view flag = split(word, '=').front();
    if (flag.starts_with("--") && std::ranges::count(known, flag) == 0) {
      throw InputError("{} has no flag {}; {}", command, excerpt(flag), suggest(flag, known));
    }
  }
}

}  // namespace

double number_in(const Param& range, const std::string& word) {
  const auto value = parse_number(word);
  if (!value)
    throw InputError("{} is not a number; write it like {}", excerpt(word),
                     range.whole ? "100" : "0.5");
  check_param(range, *value);
  return *value;
}

void Command::argument(const Flag& flag, const UseText& use) {
  const auto use_each = [use](const CLI::results_t& values) {
    for (const std::string& value : values) use(value);
    return true;
  };
  CLI::Option* option = app_->add_option(flag.name, use_each, flag.help);
  option->type_name(flag.value)->required(flag.required);
  if (flag.repeatable) option->expected(1, -1)->allow_extra_args();
  if (!flag.environment.empty()) option->envname(flag.environment);
}

void Command::text(const Flag& flag, const UseText& use) {
  const std::string place =
      flag.environment.empty() ? flag.name : fmt::format("{} or {}", flag.name, flag.environment);
  argument(flag, [place, use](const std::string& value) { blaming(place, [&] { use(value); }); });
}

void Command::number(const Param& range, const std::string& help,
                     const std::function<void(double)>& use) {
  std::string name = fmt::format("--{}", range.name);
  std::ranges::replace(name, '_', '-');
  text({name, range.whole ? "N" : "X", fmt::format("{} (default {})", help, range.initial)},
       [range, use](const std::string& word) { use(number_in(range, word)); });
}

void Command::toggle(const std::string& name, const std::string& help, bool& value) {
  app_->add_flag(name, value, help);
}

std::vector<std::string> Command::given() const {
  std::vector<std::string> names;
  for (const CLI::Option* flag : app_->get_options()) {
    if (flag->count() > 0) names.push_back(flag->get_name());
  }
  return names;
}

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(1);
  return Command(*app_->add_subcommand(name, summary));
}

void Command::run(std::function<void()> action) {
  app_->callback([keep = options_, action = std::move(action)] { action(); });
}

void dispatch(int argc, const char* const* argv) {
  CLI::App app("A trading daemon with a backtester running beside it.", "lockstep");
  app.set_version_flag("--version", "lockstep " LOCKSTEP_VERSION);
  for (const Listing& listing : listings) {
    Command command = Command(app).subcommand(listing.name, listing.summary);
    listing.declare(command);
  }
  for (const Control& control : control_routes) {
    Command command = Command(app).subcommand(std::string(name_of(control.kind)), control.summary);
    declare_control(command, control);
  }

  refuse_unknown_words(app, "", std::span(argv, argc).subspan(1));
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see --help", error.what());
  }
}

}  // namespace lockstep
