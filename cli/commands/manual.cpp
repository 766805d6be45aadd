// `lockstep manual` and `completion`, which are made from the commands' own declarations.
#include <iostream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/templates.hpp"

namespace lockstep {
namespace {

std::string roff(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  boost::replace_all(text, "\n", " ");
  return "\\&" + text;
}

/// Calls `visit` for each command, parents first, with the words that name it.
void visit_commands(const Command& command, const std::string& words,
                    const std::function<void(const Command&, const std::string&)>& visit) {
  visit(command, words);
  for (const Command& under : command.subcommands())
    visit_commands(under, words + ' ' + under.name(), visit);
}

std::string manual_of(const Command& program) {
  std::string text;
  visit_commands(program, program.name(), [&](const Command& command, const std::string& words) {
    if (&command == &program) return;
    text += fmt::format(".SS {}\n{}\n", words, roff(command.summary()));
    for (const Option& option : command.options()) {
      text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR{}\n{}{}{}\n", roff(word_for(option)),
                          roff(option.value_name), option.repeatable ? "..." : "",
                          roff(option.help), option.required ? " (required)" : "",
                          option.environment.empty() ? "" : "; or set " + option.environment);
    }
  });
  return filled_template("lockstep.1.in", {{"version", LOCKSTEP_VERSION}, {"commands", text}});
}

std::string completion_of(const Command& program) {
  std::string cases;
  visit_commands(program, program.name(), [&](const Command& command, const std::string& words) {
    std::vector<std::string> names;
    for (const Command& under : command.subcommands()) names.push_back(under.name());
    std::vector<std::string> flags{"--help"};
    if (&command == &program) flags.emplace_back("--version");
    for (const Option& option : command.options()) {
      if (!option.positional) flags.push_back(word_for(option));
    }
    cases += fmt::format("    '{}') commands='{}' flags='{}' ;;\n", words, join(names, " "),
                         join(flags, " "));
  });
  return filled_template("completion.bash.in", {{"cases", cases}});
}

}  // namespace

void declare_manual(Command& command) {
  command.run([&] { std::cout << manual_of(command.program()); });
}

void declare_completion(Command& command) {
  command.run([&] { std::cout << completion_of(command.program()); });
}

}  // namespace lockstep
