#include "kernels/sweep/tally.hpp"

#include <future>

namespace lockstep {

void Tally::add(std::size_t sets, std::size_t rows) {
  const std::size_t done = (done_ += sets * rows) / rows_;
  if (supervision_->on_progress && std::this_thread::get_id() == caller_ && done != reported_) {
    reported_ = done;
    supervision_->on_progress(done);
  }
  if (supervision_->stop.stop_requested()) throw Cancelled();
}

void share_out(std::size_t count, int threads, const std::function<void(std::size_t, int)>& task) {
  std::atomic<std::size_t> claimed = 0;
  const auto work = [&](int thread) {
    try {
      for (std::size_t index = claimed++; index < count; index = claimed++) task(index, thread);
    } catch (...) {
      claimed = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  for (int thread = 1; thread < threads && std::cmp_less(thread, count); ++thread)
    helpers.push_back(std::async(std::launch::async, work, thread));
  work(0);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace lockstep
