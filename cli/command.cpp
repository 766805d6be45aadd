#include "cli/command.hpp"

#include <algorithm>
#include <span>

#include <CLI/CLI.hpp>

#include "backtest/settings.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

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

void outline(const CLI::App& app, const std::string& words, std::vector<Command::Outline>& all) {
  Command::Outline own{words, app.get_description()};
  for (const CLI::Option* flag : app.get_options()) {
    if (flag == app.get_help_ptr()) continue;
    own.flags.push_back({flag->get_name(),
                         flag->get_expected_max() == 0 ? "" : flag->get_type_name(),
                         flag->get_description(), flag->get_expected_max() > 1,
                         flag->get_required(), flag->get_envname()});
  }
  const auto under = app.get_subcommands({});
  for (const CLI::App* command : under) own.subcommands.push_back(command->get_name());
  all.push_back(std::move(own));
  for (const CLI::App* command : under) outline(*command, words + ' ' + command->get_name(), all);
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

std::vector<Command::Outline> Command::outline_program() const {
  const CLI::App* program = app_;
  while (program->get_parent() != nullptr) program = program->get_parent();
  std::vector<Outline> all;
  outline(*program, program->get_name(), all);
  return all;
}

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(1);
  return Command(*app_->add_subcommand(name, summary));
}

void Command::before_run(std::function<void()> step) { steps_.push_back(std::move(step)); }

void Command::run(std::function<void()> action) {
  steps_.push_back(std::move(action));
  app_->callback([keep = options_, steps = std::move(steps_)] {
    for (const auto& step : steps) step();
  });
}

void run_command(const std::string& name, std::span<const char* const> words,
                 const std::function<void(Command&)>& declare) {
  CLI::App app("A trading daemon with a backtester running beside it.", "lockstep");
  if (name.empty())
    app.set_version_flag("--version", "lockstep " LOCKSTEP_VERSION);
  else
    app.set_help_flag();
  Command command(app);
  declare(command);

  refuse_unknown_words(app, name, words);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see --help", error.what());
  }
}

}  // namespace lockstep
