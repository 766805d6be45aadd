#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backtest/api/option_table.hpp"
#include "base/json_fwd.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name
class App;
}

namespace lockstep {

/// A command of the program: its options, and its action or else its subcommands. The option
/// "max_open" is the flag --max-open. Only command.cpp knows CLI11, which is slow to compile.
class Command : public OptionTable {
 public:
  Command(std::string name, std::string summary, const Command* parent = nullptr)
      : name_(std::move(name)), summary_(std::move(summary)), parent_(parent) {}
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  const std::string& summary() const { return summary_; }
  const std::string& name() const { return name_; }
  const std::list<Command>& subcommands() const { return subcommands_; }
  const Command& program() const { return parent_ == nullptr ? *this : parent_->program(); }

  /// Users must name one of a command's subcommands, if it has any.
  Command& subcommand(const std::string& name, const std::string& summary);
  /// Adds an option that is known by its place. The help shows its `name`, such as FILE.
  Option& argument(const std::string& name, const std::string& help, Option::Setter set);
  Option& argument(const std::string& name, const std::string& help,
                   std::filesystem::path& target) {
    return argument(name, help, [&target](const std::string& path) { target = path; });
  }
  void add_json_flag(const std::string& help = "Print one JSON object and nothing else");
  /// Sets what the command does once all its options have been applied.
  void run(std::function<void()> action) { action_ = std::move(action); }

  /// Makes a home for the options' values, which lasts as long as the command.
  template <class Values>
  Values& keep() {
    const auto values = std::make_shared<Values>();
    kept_.push_back(values);
    return *values;
  }

  // These three are for the action. An option's setter may call given() too.

  /// The names of the options that the user gave.
  const std::vector<std::string>& given() const { return given_; }
  bool wants_json() const { return wants_json_; }
  /// Prints `json` if the user gave --json, and otherwise `text`.
  void print(const Json& json, std::string_view text) const;

  /// Parses the program's arguments, and runs the command that they name. Throws an InputError for
  /// wrong usage.
  void parse_and_run(std::span<const char* const> words);

 private:
  void declare_to(CLI::App& app);

  std::string name_;
  std::string summary_;
  const Command* parent_;
  std::list<Command> subcommands_;
  std::vector<std::shared_ptr<void>> kept_;
  std::function<void()> action_;
  std::vector<std::string> given_;
  bool wants_json_ = false;
};

/// An option as the command line writes it: its flag, or the name of a positional one.
std::string word_for(const Option& option);

}  // namespace lockstep
