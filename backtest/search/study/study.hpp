// A study's SQLite file. Its format is in docs/optimising.md.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <span>

#include "backtest/search/study/study_plan.hpp"
#include "backtest/search/trial.hpp"
#include "base/system/sqlite.hpp"

namespace lockstep {

/// Reading needs neither the strategy nor the candles. One thread at a time may use it.
class Study {
 public:
  /// Throws an InputError for a file that is no study, is of a later format, or is being written by
  /// another process. To write, one that is not there is made.
  Study(const std::filesystem::path& file, Database::Access access);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;
  ~Study();

  bool is_new() const { return is_new_; }
  /// `experiment` is whatever the caller needs to know the strategy and data again.
  void begin(const StrategyModule& strategy, const StudyPlan& plan, const Json& experiment);

  /// `strategy`, `settings`, `experiment`, `checkpoint` or `result`. Null if it has none.
  Json note(std::string_view key);
  void set_note(std::string_view key, const Json& value);

  const std::string& strategy_name() const { return strategy_name_; }
  /// They have no ranges.
  std::span<const Param> params() const { return params_; }
  const std::vector<Objective>& objectives() const { return objectives_; }
  const std::vector<std::string>& searches() const { return searches_; }

  std::size_t count();
  /// All or nothing. Trials that it has already are passed over.
  void add(std::span<const Trial> trials, const Json& checkpoint);
  /// In the order in which they were made.
  void scan(const std::function<void(const Trial&)>& visit);
  /// The best by `rank`, best first. Those for which it is undefined are left out, and from a list
  /// of up to 1,000 so is a set that was tried before.
  std::vector<Trial> best(std::size_t most, const std::function<double(const Trial&)>& rank);
  /// By the study's first objective.
  std::vector<Trial> best(std::size_t most);

 private:
  void check_format();
  void read_columns();
  std::vector<std::string> figure_columns() const;

  std::filesystem::path file_;
  /// Before the database, since closing any descriptor of a file drops SQLite's locks on it.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_;
  Database database_;
  bool is_new_ = false;
  std::string strategy_name_;
  std::vector<std::string> param_names_;
  std::vector<Param> params_;
  std::vector<Objective> objectives_;
  std::vector<std::string> searches_;
};

}  // namespace lockstep
