// A study's SQLite file. Its format is in docs/optimising.md.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <list>
#include <span>

#include "backtest/search/study/study_plan.hpp"
#include "backtest/search/trial.hpp"
#include "base/system/sqlite.hpp"

namespace lockstep {

/// Stores a study's settings and trials. Reading them needs neither the strategy nor the candles.
/// One thread at a time may use it.
class Study {
 public:
  /// Throws an InputError for a file that is no study, is of a later format, or is being written by
  /// another process. Opening for writing creates a missing file.
  Study(const std::filesystem::path& file, Database::Access access);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;
  ~Study();

  bool is_new() const { return is_new_; }
  /// Sets up a new study. `experiment` is whatever the caller needs to recognise the strategy and
  /// the data later.
  void begin(const StrategyModule& strategy, const StudyPlan& plan, const Json& experiment);

  /// Returns the JSON stored under `strategy`, `objectives`, `settings`, `experiment`, `checkpoint`
  /// or `result`, or null if there is none.
  Json note(std::string_view key);
  void set_note(std::string_view key, const Json& value);

  const std::string& strategy_name() const { return strategy_name_; }
  /// The strategy's parameters, without the ranges of numbers, which a study does not store.
  std::span<const Param> params() const { return params_; }
  const std::vector<Objective>& objectives() const { return objectives_; }
  const std::vector<std::string>& searches() const { return searches_; }

  std::size_t count();
  /// Stores the trials and the checkpoint in one transaction. Skips trials that are stored already.
  void add(std::span<const Trial> trials, const Json& checkpoint);
  /// Visits every trial, in the order in which they were made.
  void scan(const std::function<void(const Trial&)>& visit);
  /// Returns the `most` best trials by `rank`, best first, leaving out those whose rank is
  /// undefined. If `most` is at most 1,000, repeats of a parameter set are left out too.
  std::vector<Trial> best(std::size_t most, const std::function<double(const Trial&)>& rank);
  /// Returns the best trials by the study's first objective.
  std::vector<Trial> best(std::size_t most);

 private:
  void check_format();
  void read_columns();
  Param read_param(const Json& stored);
  std::vector<std::string> figure_columns() const;

  std::filesystem::path file_;
  /// Declared before the database so that it closes after it: closing any descriptor of a file
  /// drops SQLite's locks on that file.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_;
  Database database_;
  bool is_new_ = false;
  std::string strategy_name_;
  // The parameters point into these two, whose elements never move.
  std::list<std::string> texts_;
  std::list<std::vector<const char*>> choices_;
  std::vector<Param> params_;
  std::vector<Objective> objectives_;
  std::vector<std::string> searches_;
};

}  // namespace lockstep
