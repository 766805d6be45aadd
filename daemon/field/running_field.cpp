#include "daemon/field/running_field.hpp"

namespace lockstep {

RunningField::RunningField(SizedField sized, const AccountSettings& terms, Millis since,
                           const Market& first)
    : sized_(std::move(sized)),
      terms_(terms),
      since_(since),
      running_(sized_.backend, first.job(terms, first.row_from(since), first.rows()), sized_.sets),
      window_(first.pairs().size()) {}

std::size_t RunningField::advance(Market window) {
  market_ = std::move(window);
  const std::size_t new_rows = market_->rows() - market_->row_from(last_row() + 1);
  const std::size_t first_traded = market_->row_from(since_);
  if (!first_row_ && first_traded < market_->rows()) first_row_ = market_->time(first_traded);
  job_ = window_.move_to(*market_, terms_, since_);
  running_.advance(job_);
  return new_rows;
}

}  // namespace lockstep
