// How the daemon's own types are packed. Each binds all of its type's members, so that a new one
// cannot be forgotten.
#pragma once

#include "backtest/adapt/policy.hpp"
#include "backtest/compiler/loader.hpp"
#include "daemon/journal/journal.hpp"
#include "daemon/workers/packing.hpp"

namespace lockstep {

template <>
struct Members<ModuleCopy> {
  static auto of(auto& copy) {
    auto& [given, has_source, bytes, libraries, device_code] = copy;
    return std::tie(given, has_source, bytes, libraries, device_code);
  }
};

template <>
struct Members<Policy> {
  static auto of(auto& policy) {
    auto& [mode, every, train, probation, lag, trials, space, search, constraints, min_trades,
           margin, seed, feedback] = policy;
    return std::tie(mode, every, train, probation, lag, trials, space, search, constraints,
                    min_trades, margin, seed, feedback);
  }
};

template <>
struct Members<Notice> {
  static auto of(auto& notice) {
    auto& [kind, text, is_alert] = notice;
    return std::tie(kind, text, is_alert);
  }
};

template <>
struct Members<Takeover> {
  static auto of(auto& takeover) {
    auto& [strategies, plans, notices] = takeover;
    return std::tie(strategies, plans, notices);
  }
};

template <>
struct Members<EvaluationRecord::Match> {
  static auto of(auto& match) {
    auto& [pair, signal_time, trade_id, result] = match;
    return std::tie(pair, signal_time, trade_id, result);
  }
};

template <>
struct Members<EvaluationRecord> {
  static auto of(auto& record) {
    auto& [id, result, matches, revisions, backtest_equity, checkpoint, needed_from] = record;
    return std::tie(id, result, matches, revisions, backtest_equity, checkpoint, needed_from);
  }
};

}  // namespace lockstep
