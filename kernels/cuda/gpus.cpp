#include "kernels/cuda/gpus.hpp"

#include <algorithm>
#include <future>
#include <list>
#include <mutex>

#include "kernels/cuda/cross_check.hpp"
#include "kernels/cuda/kept_sets.hpp"

namespace lockstep {

struct Gpus::State {
  std::string library;
  std::mutex mutex;
  bool probed = false;
  std::list<GpuEvaluator> evaluators;
  Survey survey;

  void probe_once() {
    if (std::exchange(probed, true)) return;
    try {
      const Driver driver(library);
      const int devices = driver.devices();
      if (devices == 0) survey.problem = "the NVIDIA driver sees no GPU";
      for (int ordinal = 0; ordinal < devices; ++ordinal) try_device(driver, ordinal);
    } catch (const DeviceError& error) {
      survey.problem = error.what();
    }
  }

  void try_device(const Driver& driver, int ordinal) {
    try {
      std::list<GpuEvaluator> candidate;
      probe(candidate.emplace_back(driver, ordinal));
      survey.usable.push_back(candidate.front().name());
      evaluators.splice(evaluators.end(), candidate);
    } catch (const DeviceError& error) {
      survey.problem += (survey.problem.empty() ? "GPU " : "; GPU ") + std::to_string(ordinal) +
                        ": " + error.what();
    }
  }

  /// Runs `work` while nothing else uses the GPUs.
  template <class Work>
  auto in_turn(const Work& work) {
    const std::scoped_lock lock(mutex);
    probe_once();
    if (survey.usable.empty()) throw DeviceError(survey.problem);
    try {
      return work();
    } catch (const DeviceError& error) {
      // A CUDA context that has failed stays broken. Its memory is not freed, since that would fail
      // too.
      if (error.lasting) survey = {.problem = std::string("earlier, ") + error.what()};
      throw;
    }
  }

  /// Runs the job on all GPUs. The calling thread feeds the first, so that it can report progress.
  void share_out(SharedWork& work, const Supervision& supervision) {
    std::vector<std::future<void>> helpers;
    for (auto other = std::next(evaluators.begin()); other != evaluators.end(); ++other) {
      helpers.push_back(std::async(std::launch::async, [&work, other] { other->run(work); }));
    }
    evaluators.front().run(work, supervision.on_progress);
    for (std::future<void>& helper : helpers) helper.get();
    if (work.done != work.sets.size()) throw Cancelled();
  }
};

class Gpus::Kept : public SetsInMemory {
 public:
  Kept(State& state, const GpuChoice& choice, const Job& job, const ParamSets& sets)
      : state_(&state) {
    state.in_turn([&] { sets_.emplace(state.evaluators.front(), choice, job, sets); });
  }
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;
  ~Kept() override {
    const std::scoped_lock lock(state_->mutex);
    sets_.reset();
  }

  void advance(const Job& job, const Supervision& supervision) override {
    state_->in_turn([&] { sets_->advance(job, supervision); });
  }
  std::vector<Summary> summaries(const Job& job) override {
    return state_->in_turn([&] { return sets_->summaries(job); });
  }

 private:
  State* state_;
  std::optional<KeptSets> sets_;
};

Gpus::Gpus(std::string driver_library) : state_(std::make_unique<State>()) {
  state_->library = std::move(driver_library);
}

Gpus::~Gpus() = default;

Gpus& Gpus::installed() {
  // Never destroyed, because at exit the driver may have shut down first.
  static Gpus* const gpus = new Gpus("libcuda.so.1");
  return *gpus;
}

Gpus::Survey Gpus::survey() {
  const std::scoped_lock lock(state_->mutex);
  state_->probe_once();
  return state_->survey;
}

std::vector<Summary> Gpus::run(const StrategyModule& strategy, const CudaCode& code, const Job& job,
                               const ParamSets& sets, const Supervision& supervision) {
  return state_->in_turn([&]() -> std::vector<Summary> {
    if (sets.size() == 0) return {};
    SharedWork work{strategy, code, job, sets, state_->evaluators.size(), supervision.stop};
    state_->share_out(work, supervision);
    std::vector<std::size_t> checked = sample_of(sets.size());
    checked.push_back(supervision.winner(work.summaries));
    cross_check(work, checked);
    return std::move(work.summaries);
  });
}

std::unique_ptr<SetsInMemory> Gpus::keep(const GpuChoice& choice, const Job& job,
                                         const ParamSets& sets) {
  return std::make_unique<Kept>(*state_, choice, job, sets);
}

std::size_t Gpus::bytes_to_keep(const StrategyModule& strategy, const Job& job,
                                const ParamSets& sets) {
  return KeptSets::bytes_for(strategy, job, sets);
}

}  // namespace lockstep
