#include "kernels/model/ledger_store.hpp"

#include "kernels/execution/settle.hpp"

namespace lockstep {

void AlignedDoubles::assign(std::size_t count, double value) {
  Line line{};
  line.values.fill(value);
  lines_.assign(count / line.values.size() + 1, line);
}

const Ledger& LedgerStore::open(const Job& job, int lanes, TradeLog* log, bool for_one_pair_loop) {
  const std::size_t slots = std::size_t{1} * job.pairs * lanes;
  accounts_.assign(lanes, {});
  slots_.assign(slots, {});
  due_lanes_.assign(job.pairs, {});
  cash_.assign(lanes, 0);
  equity_.assign(lanes, 0);
  positions_.assign(slots * Ledger::fields, 0);
  ledger_ = {.lanes = lanes,
             .accounts = accounts_.data(),
             .slots = slots_.data(),
             .due_lanes = due_lanes_.data(),
             .cash = cash_.data(),
             .equity = equity_.data(),
             .positions = positions_.data(),
             .log = log,
             .settle = for_one_pair_loop ? &settle<true> : &settle<false>};
  ledger_.clear(job);
  return ledger_;
}

const Ledger& LedgerStore::reopen(const Job& job, std::span<const PositionSlot> slots, double cash,
                                  double equity, TradeLog* log) {
  open(job, 1, log);
  *ledger_.cash = cash;
  *ledger_.equity = equity;
  Account& account = accounts_.front();
  for (int pair = 0; pair < job.pairs; ++pair) {
    PositionSlot& slot = slots_[pair] = slots[pair];
    slot.trip.trade.pair = pair;
    const bool rests = slot.resting_quantity > 0;
    if (rests || slot.trip.is_open()) ++account.slots_taken;
    if (rests) ++account.slots_tying_cash;
    if (slot.trip.tied_cash() > 0) ++account.slots_tying_cash;
    due_lanes_[pair].due = 1;
    due_lanes_[pair].resting = rests ? 1 : 0;
    ledger_.publish(pair, 0, job.terms);
  }
  return ledger_;
}

}  // namespace lockstep
