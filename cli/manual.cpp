// `manual` and `completion`, which are made from the commands' own declarations.
#include <iostream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/templates.hpp"

namespace lockstep {
namespace {

std::string roff(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  boost::replace_all(text, "\n", " ");
  return "\\&" + text;
}

std::string manual_section(const Command::Outline& command) {
  std::string text = fmt::format(".SS {}\n{}\n", command.words, roff(command.summary));
  for (const Command::Flag& flag : command.flags) {
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR{}\n{}{}{}\n", roff(flag.name), roff(flag.value),
                        flag.repeatable ? "..." : "", roff(flag.help),
                        flag.required ? " (required)" : "",
                        flag.environment.empty() ? "" : "; or set " + flag.environment);
  }
  return text;
}

std::string manual(const std::vector<Command::Outline>& commands) {
  std::string sections;
  for (const Command::Outline& command : std::span(commands).subspan(1))
    sections += manual_section(command);
  return filled_template("lockstep.1.in", {{"version", LOCKSTEP_VERSION}, {"commands", sections}});
}

std::string completion(const std::vector<Command::Outline>& commands) {
  std::string cases;
  for (const Command::Outline& command : commands) {
    std::vector<std::string> flags{"--help"};
    for (const Command::Flag& flag : command.flags) {
      if (flag.name.starts_with('-')) flags.push_back(flag.name);
    }
    cases += fmt::format("    '{}') commands='{}' flags='{}' ;;\n", command.words,
                         join(command.subcommands, " "), join(flags, " "));
  }
  return filled_template("completion.bash.in", {{"cases", cases}});
}

}  // namespace

void declare_manual(Command& command) {
  command.run([own = command] { std::cout << manual(own.outline_program()); });
}

void declare_completion(Command& command) {
  command.run([own = command] { std::cout << completion(own.outline_program()); });
}

}  // namespace lockstep
