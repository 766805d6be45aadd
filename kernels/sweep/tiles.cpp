#include "kernels/sweep/tiles.hpp"

#include <algorithm>
#include <bit>

#include "kernels/loop/due.hpp"
#include "kernels/loop/due_queue.hpp"
#include "kernels/loop/equity_stats.hpp"

namespace lockstep {

Tiles::Tiles(const Job& job, std::size_t most_rows, std::size_t blocks, bool has_closeouts)
    : job_(&job) {
  const std::size_t rows = std::clamp<std::size_t>(job.rows - job.first_row, 1, most_rows);
  cells_.resize(rows * job.pairs);
  // The table takes as long to fill as a few blocks take to value every row.
  constexpr std::size_t enough_blocks = 8;
  if (job.is_one_plain_pair() && blocks >= enough_blocks)
    extremes_.resize(rows * std::bit_width(rows));
  if (has_closeouts) equity_needed_.resize(rows * job.pairs);
  if (job.terms.charges_holding()) periods_.resize(rows);
  due_rows_.resize(DueQueue::words_for(rows + 1));
  due_pairs_.resize(rows * DueQueue::words_for(job.pairs));
  held_pairs_.resize(DueQueue::words_for(job.pairs));
  pair_list_.resize(job.pairs);
  tile_ = {.first = job.first_row,
           .stride = rows,
           .cells = cells_.data(),
           .extremes = extremes_.empty() ? nullptr : extremes_.data(),
           .equity_needed = has_closeouts ? equity_needed_.data() : nullptr,
           .periods = periods_.empty() ? nullptr : periods_.data(),
           .due_rows = due_rows_.data(),
           .due_pairs = due_pairs_.data(),
           .held_pairs = held_pairs_.data(),
           .pair_list = pair_list_.data()};
}

const Tile* Tiles::next() {
  const Job& job = *job_;
  tile_.first += tile_.rows;
  if (tile_.first + 1 >= job.rows) return nullptr;
  tile_.trades = tile_.first >= job.warmup_rows;
  const std::size_t end = std::min(job.rows - 1, tile_.trades ? job.rows : job.warmup_rows);
  tile_.rows = std::min(tile_.stride, end - tile_.first);
  for (int pair = 0; pair < job.pairs; ++pair) fill_cells(pair);
  if (!extremes_.empty()) fill_extremes();
  if (!equity_needed_.empty()) fill_margins();

  day_ends_.clear();
  const Candle* next = job.candles + tile_.first * job.pairs;
  Millis day_end = end_of_day(next->time);
  for (std::size_t row = 0; row < tile_.rows; ++row) {
    next += job.pairs;
    if (next->time < day_end) continue;
    day_ends_.push_back(row);
    day_end = end_of_day(next->time);
  }
  day_ends_.push_back(tile_.rows);
  tile_.day_ends = day_ends_.data();
  return &tile_;
}

void Tiles::fill_cells(int pair) {
  const Job job = *job_;
  const double tick = job.instruments[pair].tick.size();
  TileCell* const cells = &cells_[tile_.place(0, pair)];
  const std::size_t first = tile_.first * job.pairs + pair;
  std::size_t gap = tile_.rows;
  for (std::size_t row = tile_.rows; row-- > 0;) {
    const std::size_t cell = first + row * job.pairs;
    const std::size_t next = cell + job.pairs;
    if (!exists(job.candles[cell])) gap = row;
    const Reach reach =
        exists(job.candles[next]) ? Reach::of(job.quotes(next), tick) : Reach{undefined, undefined};
    cells[row] = {reach.low, reach.high, job.candles[cell].close, gap};
  }
}

void Tiles::fill_extremes() {
  CloseRange* spans = extremes_.data();
  for (std::size_t row = 0; row < tile_.rows; ++row)
    spans[row] = {cells_[row].close, cells_[row].close};
  for (std::size_t half = 1; 2 * half <= tile_.rows; half *= 2, spans += tile_.stride) {
    for (std::size_t row = 0; row + 2 * half <= tile_.rows; ++row)
      spans[tile_.stride + row] = spans[row].with(spans[row + half]);
  }
}

void Tiles::fill_margins() {
  const Job job = *job_;
  for (std::size_t row = 0; row < tile_.rows; ++row) {
    const std::size_t first = (tile_.first + row) * job.pairs;
    for (int pair = 0; pair < job.pairs; ++pair)
      equity_needed_[tile_.place(row, pair)] = equity_needed(job, first + pair);
    if (periods_.empty()) continue;
    periods_[row] = {job.terms.holding_periods_by(job.candles[first].time),
                     job.terms.holding_periods_by(job.close_time(tile_.first + row))};
  }
}

const Tile& Tiles::last_row() {
  tile_.first = job_->rows - 1;
  tile_.rows = 0;
  tile_.trades = job_->rows > job_->warmup_rows;
  return tile_;
}

}  // namespace lockstep
