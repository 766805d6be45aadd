#include "backtest/market/contract_follower.hpp"

#include <algorithm>

#include "kernels/model/job.hpp"

namespace lockstep {

void ContractFollower::add_earlier(const FundingRate& settled) {
  facts_.funding_rate = settled.rate;
  latest_ = settled.time;
}

bool ContractFollower::add(const FundingRate& settled) {
  if (settled.time <= latest_) return false;
  latest_ = settled.time;
  unpaid_.push_back(settled);
  return true;
}

ContractCell ContractFollower::next(const Candle& candle, const std::optional<Candle>& mark) {
  if (!exists(candle)) {
    if (mark) add_gap_mark(*mark);
    return ContractCell::still_at(candle.close, facts_);
  }
  for (FundingRate& settled : unpaid_) {
    const auto later = std::ranges::upper_bound(gap_marks_, settled.time, {}, &Candle::time);
    if (settled.mark == 0 && later != gap_marks_.begin() &&
        settled.time < later[-1].time + mark_timeframe_) {
      settled.mark = later[-1].open;
    }
  }
  ContractCell cell = ContractCell::of(mark.value_or(candle), unpaid_, facts_);
  if (!gap_marks_.empty()) {
    cell.gap_high = std::ranges::max(gap_marks_, {}, &Candle::high).high;
    cell.gap_low = std::ranges::min(gap_marks_, {}, &Candle::low).low;
  }
  unpaid_.clear();
  gap_marks_.clear();
  facts_ = cell.facts;
  return cell;
}

}  // namespace lockstep
