#include "cli/support/command.hpp"

#include <algorithm>
#include <iostream>
#include <span>

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/option_name.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

/// Names a misspelt command or flag. CLI11 would complain of what it has left missing instead.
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

CLI::Option* add_to(CLI::App& app, const Option& option,
                    const std::function<void()>& before_taking) {
  if (option.toggle != nullptr) return app.add_flag(word_for(option), *option.toggle, option.help);
  const auto take_each = [&option, before_taking](const CLI::results_t& values) {
    before_taking();
    for (const std::string& value : values) option.take(value);
    return true;
  };
  CLI::Option* added = app.add_option(word_for(option), take_each, option.help);
  added->type_name(option.value_name)->required(option.required);
  if (option.repeatable) added->expected(1, -1)->allow_extra_args();
  if (!option.environment.empty()) added->envname(option.environment);
  return added;
}

}  // namespace

std::string word_for(const Option& option) {
  return option.positional ? option.name : flag_of(option.name);
}

Command& Command::subcommand(const std::string& name, const std::string& summary) {
  return subcommands_.emplace_back(name, summary, this);
}

Option& Command::argument(const std::string& name, const std::string& help, Option::Setter set) {
  Option& option = text(name, "", help, std::move(set));
  option.positional = true;
  return option;
}

void Command::add_json_flag(const std::string& help) { toggle("json", help, wants_json_); }

void Command::print(const Json& json, std::string_view text) const {
  if (wants_json_) {
    std::cout << to_text(json, 2) << '\n';
  } else {
    std::cout << text;
  }
}

void Command::declare_to(CLI::App& app) {
  for (Command& command : subcommands_) {
    app.require_subcommand(1);
    command.declare_to(*app.add_subcommand(command.name_, command.summary_));
  }
  const auto flags = std::make_shared<std::vector<const CLI::Option*>>();
  // CLI11 reads all the words before it applies an option, so a setter can ask what else is given.
  const auto note_given = [this, flags] {
    given_.clear();
    for (std::size_t index = 0; index < flags->size(); ++index) {
      if ((*flags)[index]->count() > 0) given_.push_back(options()[index].name);
    }
  };
  for (const Option& option : options()) flags->push_back(add_to(app, option, note_given));
  if (!action_) return;
  app.callback([this, note_given] {
    note_given();
    action_();
  });
}

void Command::parse_and_run(std::span<const char* const> words) {
  CLI::App app(summary_, name_);
  app.set_version_flag("--version", "lockstep " LOCKSTEP_VERSION);
  declare_to(app);

  refuse_unknown_words(app, "", words);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see --help", error.what());
  }
}

}  // namespace lockstep
