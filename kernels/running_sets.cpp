#include "kernels/running_sets.hpp"

#include <algorithm>

#include "kernels/sweep/set_group.hpp"
#include "kernels/sweep/set_order.hpp"

namespace lockstep {

struct RunningSets::Parts {
  Parts(const Backend& backend, const Job& job, const ParamSets& sets)
      : threads(backend.threads),
        group_size(sets_in_a_group(backend, sets.size())),
        order(neighbours_together(sets, backend.kernel->lanes)) {
    for (std::size_t first = 0; first < order.size(); first += group_size) {
      const std::size_t count = std::min(group_size, order.size() - first);
      groups.emplace_back(*backend.kernel, job, sets.at(std::span(order).subspan(first, count)));
    }
  }

  int threads;
  std::size_t group_size;
  std::vector<std::size_t> order;
  std::vector<SetGroup> groups;
};

RunningSets::RunningSets(const Backend& backend, const Job& job, const ParamSets& sets)
    : parts_(std::make_unique<Parts>(backend, job, sets)) {
  for (SetGroup& group : parts_->groups) group.start(job);
}

RunningSets::~RunningSets() = default;

std::size_t RunningSets::bytes_for(const Backend& backend, const Job& job, const ParamSets& sets) {
  std::size_t resting = sets.size() * (sizeof(std::size_t) + sizeof(Summary));
  std::size_t tile = 0;
  const Parts parts(backend, job, sets);
  for (const SetGroup& group : parts.groups) {
    resting += group.resting_bytes();
    tile = std::max(tile, group.tile_bytes());
  }
  return resting + backend.threads * tile;
}

void RunningSets::advance(const Job& job, const Supervision& supervision) {
  Tally tally(job, supervision);
  share_out(parts_->groups.size(), parts_->threads,
            [&](std::size_t index, int /*thread*/) { parts_->groups[index].advance(job, &tally); });
}

std::vector<Summary> RunningSets::summaries(const Job& job) const {
  std::vector<Summary> summaries(parts_->order.size());
  auto index = parts_->order.begin();
  for (const SetGroup& group : parts_->groups) {
    for (const Summary& summary : group.summaries(job)) summaries[*index++] = summary;
  }
  return summaries;
}

}  // namespace lockstep
