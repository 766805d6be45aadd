// Fits the field to its budgets of memory and time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/field/sets.hpp"

namespace lockstep {

/// What has been measured of a field. It cannot be measured twice alike, so a restart recalls it.
struct FieldSpeed {
  std::optional<std::size_t> sets_in_time;  ///< See FieldPace::fewer_sets().
  std::optional<bool> gpu_is_faster;        ///< Set once `auto` has had a choice.
};

struct SizedField {
  Backend backend;
  ParamSets sets;
  std::size_t count = 0;  ///< What FieldSpace::draw() was asked for.
  std::size_t bytes = 0;
  std::string shrunk;  ///< Says why there are fewer sets than were wanted, if there are.
  FieldSpeed speed;
};

/// What the size of a field depends on, beside its configuration.
struct FieldRoom {
  Compute compute;
  std::size_t candles = 0;  ///< In the longest period, over all pairs.
  FieldSpeed speed;
  std::string gpu_failure;  ///< Why a GPU is not to be tried again.
};

/// Chooses the back end and draws the sets. For `auto`, a GPU must run `job` faster than the CPU
/// does. Throws an InputError if not even two fit the memory.
SizedField size_field(const FieldConfig& config, const StrategyChoice& live, const Job& job,
                      const FieldRoom& room);

/// What one step of the field took.
struct FieldCost {
  std::size_t sets = 0;
  std::size_t rows = 0;
  std::size_t rows_to_rebuild = 0;  ///< In the longest period, with its warm-up.
  Millis timeframe = 0;
  double seconds = 0;         ///< For its rows alone.
  double seconds_in_all = 0;  ///< With what is done only now and then, such as drawing the sets.
};

/// Keeps the field within its share of the time.
class FieldPace {
 public:
  explicit FieldPace(double budget) : budget_(budget) {}

  double seconds_of_rest(const FieldCost& cost) const {
    return cost.seconds_in_all * (1 / budget_ - 1);
  }

  /// Takes each step in turn. Gives a smaller number of sets once three in a row have shown that
  /// the field cannot keep up with the candles, or could not be rebuilt within an hour.
  std::optional<std::size_t> fewer_sets(const FieldCost& cost);

 private:
  double budget_;
  int slow_steps_ = 0;
};

}  // namespace lockstep
