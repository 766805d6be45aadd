#include "daemon/engine/reconciliation/account_sync.hpp"

#include <algorithm>

namespace lockstep::engine {

bool AccountSync::is_caught_up() const {
  return std::ranges::none_of(pairs_, &PairSync::awaits_history);
}

Cause AccountSync::cause_of_delay() const {
  const bool was_down = markets_.was_away() || !trouble_.empty() || !is_reconciled_;
  return was_down ? Cause::downtime : Cause::stale_data;
}

bool AccountSync::is_sold_later(int pair) const {
  const std::deque<OrderRole>& to_adopt = pairs_[pair].to_adopt;
  return !to_adopt.empty() && to_adopt.front() != OrderRole::entry;
}

void AccountSync::on_status(const ConnectionStatus& status) {
  const bool was_well = reported_trouble().empty();
  trouble_ = status.trouble;
  is_trouble_excused_ = was_well && is_reconciled_ && !trouble_.empty() && markets_.all_closed();
  if (!reported_trouble().empty()) {
    outbox_.note("account", "entries wait, because " + trouble_, true);
  } else if (!was_well) {
    outbox_.note("account", "the account is in reach");
  }
}

void AccountSync::on_quote() {
  if (is_trouble_excused_) on_status({trouble_});
}

void AccountSync::begin_batch(const ExecutionBatch& batch) {
  for (const Posting& posting : batch.entries) {
    const auto* const found = std::get_if<OrderFound>(&posting);
    if (found != nullptr && found->ticket.pair < markets_.count())
      pairs_[found->ticket.pair].to_adopt.push_back(found->ticket.role);
  }
  is_in_batch_ = true;
}

}  // namespace lockstep::engine
