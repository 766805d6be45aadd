#include "kernels/model/ledger_store.hpp"

#include "kernels/execution/settle.hpp"

namespace lockstep {

void AlignedDoubles::assign(std::size_t count, double value) {
  Line line{};
  line.values.fill(value);
  lines_.assign(count / line.values.size() + 1, line);
}

void LedgerStore::open_without_slots(const Job& job, int lanes, TradeLog* log,
                                     bool for_one_pair_loop) {
  accounts_.assign(lanes, {});
  slots_.clear();
  due_lanes_.assign(job.pairs, {});
  cash_.assign(lanes, 0);
  equity_.assign(lanes, 0);
  positions_.assign(std::size_t{1} * job.pairs * lanes * Field::count, 0);
  ledger_ = {
      .lanes = lanes, .log = log, .settle = for_one_pair_loop ? &settle<true> : &settle<false>};
  ledger().clear(job);
}

void LedgerStore::add_slots() {
  slots_.assign(due_lanes_.size() * accounts_.size(), {});
  ledger_.slots = slots_.data();
}

const Ledger& LedgerStore::open(const Job& job, int lanes, TradeLog* log) {
  open_without_slots(job, lanes, log, false);
  add_slots();
  return ledger_;
}

const Ledger& LedgerStore::ledger() {
  ledger_.accounts = accounts_.data();
  ledger_.slots = slots_.data();
  ledger_.due_lanes = due_lanes_.data();
  ledger_.cash = cash_.data();
  ledger_.equity = equity_.data();
  ledger_.positions = positions_.data();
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
