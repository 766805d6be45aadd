// Sets that stand for all that a search had to choose from.
#pragma once

#include "backtest/search/study/study_plan.hpp"
#include "backtest/search/trial.hpp"
#include "backtest/validation/statistics/best_by_luck.hpp"

namespace lockstep {

/// The most sets on which luck is measured where it must cost next to nothing.
inline constexpr std::size_t quick_sample = 128;

/// Runs `count` Sobol points of the plan's space, and returns the trials that traded, shuffled. It
/// runs fewer if the plan's constraints leave too little of the space.
std::vector<Trial> spread_sample(const BacktestContext& context, const StudyPlan& plan,
                                 std::size_t count, const RowRange& rows);

/// The best by luck among `trials`. `sample` is a spread_sample() of `quick_sample` points.
BestByLuck luck_of_space(const BacktestContext& context, std::span<const Trial> sample,
                         const RowRange& rows, double trials);
/// The best by luck among these sets, estimated from at most `quick_sample` of them.
BestByLuck luck_of_sets(const BacktestContext& context, const ParamSets& sets,
                        const RowRange& rows);

}  // namespace lockstep
