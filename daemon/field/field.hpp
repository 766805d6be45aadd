// The standing field: many parameter sets that trade the journal's candles on paper.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "daemon/field/recipe.hpp"
#include "daemon/field/sizing.hpp"

namespace lockstep {

/// All that decides which field is kept. It holds no address, so that it can go to a worker.
struct FieldOrder {
  std::string state_folder;
  std::int64_t epoch = 0;
  FieldConfig config;
  Millis stride = 0;
  Millis recent = 0;  ///< The length of the recent window.
  Compute compute;
  FieldSpeed speed;

  static FieldOrder of(const Config& config, std::int64_t epoch);
};

struct FieldStep {
  bool is_current = false;  ///< The field has reached the journal's last bar.
  FieldCost cost;
  FieldSpeed speed;  ///< For the next FieldOrder.
  // These are JSON, and are empty unless the field is current and has new figures.
  std::string recipe;
  std::string figures;
};

/// Reads through a connection of its own, and writes nothing.
class StandingField {
 public:
  StandingField(const StrategyModule& strategy, FieldOrder order);
  StandingField(const StandingField&) = delete;
  StandingField& operator=(const StandingField&) = delete;
  ~StandingField();

  /// Trades the next few hundred candles at most. It starts again from the first when the period
  /// has moved on, or when a candle that it has traded has been corrected.
  FieldStep step();

 private:
  struct Run;

  FieldStep try_step();
  /// Returns the next candles, which begin with the last that were traded.
  std::optional<Market> read_on();
  void begin(Run& run, const Market& first);
  std::size_t longest_rows() const;
  std::vector<Summary> sweep_whole_period(const Run& run);

  FieldRecipe recipe_of(const Run& run) const;
  Json recent_figures(const Run& run, std::span<const Summary> summaries) const;
  Json whole_figures(const Run& run, std::span<const Summary> summaries);
  std::vector<std::string> notes_of(const Run& run);

  FieldOrder order_;
  JournalReader journal_;
  Epoch epoch_;
  Millis end_ = 0;  ///< The close of the journal's last bar.
  std::string gpu_failure_;
  std::unique_ptr<Run> run_;
};

}  // namespace lockstep
