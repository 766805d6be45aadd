#include "kernels/running_sets.hpp"

#include <algorithm>

#include "kernels/cuda/gpus.hpp"
#include "kernels/sweep/set_group.hpp"
#include "kernels/sweep/set_order.hpp"

namespace lockstep {
namespace {

class GroupsInMemory : public SetsInMemory {
 public:
  /// Only measures. start() takes the memory.
  GroupsInMemory(const Backend& backend, const Job& job, const ParamSets& sets,
                 std::span<const std::size_t> order)
      : threads_(backend.threads), count_(order.size()) {
    const std::size_t group_size = sets_in_a_group(backend, job, sets.size());
    for (std::size_t first = 0; first < order.size(); first += group_size) {
      const std::size_t count = std::min(group_size, order.size() - first);
      groups_.emplace_back(*backend.kernel, job, sets.at(order.subspan(first, count)));
    }
  }

  std::size_t bytes() const {
    std::size_t resting = 0;
    std::size_t tile = 0;
    for (const SetGroup& group : groups_) {
      resting += group.resting_bytes();
      tile = std::max(tile, group.tile_bytes());
    }
    return resting + threads_ * tile;
  }

  void start(const Job& job) {
    for (SetGroup& group : groups_) group.start(job);
  }

  void advance(const Job& job, const Supervision& supervision) override {
    Tally tally(job, supervision);
    share_out(groups_.size(), threads_,
              [&](std::size_t index, int /*thread*/) { groups_[index].advance(job, &tally); });
  }

  std::vector<Summary> summaries(const Job& job) override {
    std::vector<Summary> all;
    all.reserve(count_);
    for (const SetGroup& group : groups_) {
      const std::vector<Summary> own = group.summaries(job);
      all.insert(all.end(), own.begin(), own.end());
    }
    return all;
  }

 private:
  int threads_;
  std::size_t count_;
  std::vector<SetGroup> groups_;
};

bool stays_on_gpu(const Backend& backend, const ParamSets& sets) {
  return backend.gpu && sets.size() > 0;
}

}  // namespace

struct RunningSets::Parts {
  std::vector<std::size_t> order;
  std::unique_ptr<SetsInMemory> sets;  ///< In that order.
};

RunningSets::RunningSets(const Backend& backend, const Job& job, const ParamSets& sets)
    : parts_(std::make_unique<Parts>()) {
  parts_->order = order_of_sets(backend, job, sets);
  if (stays_on_gpu(backend, sets)) {
    parts_->sets = backend.gpu->gpus->keep(*backend.gpu, job, sets.at(parts_->order));
    return;
  }
  auto groups = std::make_unique<GroupsInMemory>(backend, job, sets, parts_->order);
  groups->start(job);
  parts_->sets = std::move(groups);
}

RunningSets::~RunningSets() = default;

std::size_t RunningSets::bytes_for(const Backend& backend, const Job& job, const ParamSets& sets) {
  // summaries() holds them twice, while it puts them back in their order.
  const std::size_t own = sets.size() * (sizeof(std::size_t) + 2 * sizeof(Summary));
  if (stays_on_gpu(backend, sets))
    return own + Gpus::bytes_to_keep(*backend.gpu->strategy, job, sets);
  return own + GroupsInMemory(backend, job, sets, order_of_sets(backend, job, sets)).bytes();
}

void RunningSets::advance(const Job& job, const Supervision& supervision) {
  parts_->sets->advance(job, supervision);
}

std::vector<Summary> RunningSets::summaries(const Job& job) const {
  std::vector<Summary> summaries(parts_->order.size());
  put_in_place(parts_->sets->summaries(job), parts_->order, summaries);
  return summaries;
}

}  // namespace lockstep
