// Describes the structs that pass between the daemon and its workers, for packing.hpp.
#pragma once

#include "backtest/adapt/policy.hpp"
#include "backtest/compiler/loader.hpp"
#include "daemon/evaluation/evaluate.hpp"
#include "daemon/field/field.hpp"
#include "daemon/journal/journal.hpp"
#include "daemon/workers/packing.hpp"

namespace lockstep {

BOOST_DESCRIBE_STRUCT(ModuleCopy, (), (given, has_source, bytes, libraries, device_code))
BOOST_DESCRIBE_STRUCT(Policy, (),
                      (mode, every, train, probation, lag, trials, space, search, constraints,
                       min_trades, margin, seed, feedback))
BOOST_DESCRIBE_STRUCT(Notice, (), (kind, text, is_alert))
BOOST_DESCRIBE_STRUCT(Takeover, (), (strategies, plans, notices))

BOOST_DESCRIBE_STRUCT(Contestant, (), (params, text))
BOOST_DESCRIBE_STRUCT(RoundVerdict, (), (incumbent, challenger, won, reason, weights))

BOOST_DESCRIBE_STRUCT(SkippedParts, (), (neighbours, failed_strategies))
BOOST_DESCRIBE_STRUCT(EvaluationRecord::Match, (), (pair, signal_time, trade_id, result))
BOOST_DESCRIBE_STRUCT(EvaluationRecord, (),
                      (id, result, matches, revisions, backtest_equity, checkpoint))
BOOST_DESCRIBE_STRUCT(GuardVerdict, (), (kind, action, value, limit, is_tripped, is_new, text))
BOOST_DESCRIBE_STRUCT(EvaluationSummary, (),
                      (id, last_candle, alignment, decisions_checked, mismatches, revised_candles,
                       guards, backend_name))
BOOST_DESCRIBE_STRUCT(EvaluationResult, (), (record, summary, needed_from, revisable_from))

BOOST_DESCRIBE_STRUCT(FieldConfig, (),
                      (sets, memory, period, budget, min_trades, seed, space, constraints))
BOOST_DESCRIBE_STRUCT(FieldSpeed, (), (sets_in_time, gpu_is_faster))
BOOST_DESCRIBE_STRUCT(FieldOrder, (), (state_folder, epoch, config, stride, recent, compute, speed))
BOOST_DESCRIBE_STRUCT(FieldStep, (), (is_current, cost, speed, recipe, figures))

}  // namespace lockstep
