#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "strategy/param.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name
class App;
}

namespace lockstep {

struct Control;

/// Declares one command's flags, and keeps CLI11 to one source file. Each `use` runs when its flag
/// is given, in the order of declaration, and an InputError from it is blamed on that flag.
class Command {
 public:
  using UseText = std::function<void(const std::string&)>;

  struct Flag {
    std::string name;
    std::string value;  ///< What the help calls the value.
    std::string help;
    bool repeatable = false;
    bool required = false;
    std::string environment;
  };

  struct Outline {
    std::string words;  ///< Such as "lockstep data show".
    std::string summary;
    std::vector<Flag> flags;
    std::vector<std::string> subcommands;
  };

  explicit Command(CLI::App& app) : app_(&app) {}

  void text(const Flag& flag, const UseText& use);
  /// One that is known by its place. Its `name` has no hyphens, and its errors need no blame.
  void argument(const Flag& flag, const UseText& use);
  /// The flag is the range's name, with hyphens.
  void number(const Param& range, const std::string& help, const std::function<void(double)>& use);
  void toggle(const std::string& name, const std::string& help, bool& value);

  /// The flags that were given. A copy of the command may ask once it runs.
  std::vector<std::string> given() const;

  /// Every command of the program, each before those under it.
  std::vector<Outline> outline_program() const;

  /// Users must then name one of them.
  Command subcommand(const std::string& name, const std::string& summary);

  /// Both run once all flags are in.
  void before_run(std::function<void()> step);
  void run(std::function<void()> action);

  /// A home for the flags' values that lasts as long as the command.
  template <class Options>
  Options& options() {
    const auto kept = std::make_shared<Options>();
    options_ = kept;
    return *kept;
  }

 private:
  CLI::App* app_;
  std::shared_ptr<void> options_;
  std::vector<std::function<void()>> steps_;
};

/// Throws an InputError for a word that is not a number within the range.
double number_in(const Param& range, const std::string& word);

/// Parses the words and runs the command. Throws an InputError for wrong usage. `name` is empty for
/// the program itself.
void run_command(const std::string& name, std::span<const char* const> words,
                 const std::function<void(Command&)>& declare);

/// The same for the program's arguments, which name one of its commands.
void dispatch(int argc, const char* const* argv);

void declare_backtest(Command& command);
void declare_backup(Command& command);
void declare_calibration(Command& command);
void declare_check(Command& command);
void declare_completion(Command& command);
void declare_control(Command& command, const Control& control);
void declare_data(Command& command);
void declare_demo(Command& command);
void declare_doctor(Command& command);
void declare_exchange(Command& command);
void declare_explain(Command& command);
void declare_init(Command& command);
void declare_manual(Command& command);
void declare_montecarlo(Command& command);
void declare_optimize(Command& command);
void declare_rerun(Command& command);
void declare_run(Command& command);
void declare_status(Command& command);
void declare_strategy(Command& command);
void declare_study(Command& command);
void declare_sweep(Command& command);
void declare_trades(Command& command);
void declare_walkforward(Command& command);

}  // namespace lockstep
