#include "kernels/sweep/scheduler.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "kernels/cuda/gpus.hpp"
#include "kernels/sweep/set_group.hpp"
#include "kernels/sweep/set_order.hpp"

namespace lockstep {

/// One call's sets, in groups. The CPU takes them from the last, and the GPUs from the first.
class Scheduler::Part {
 public:
  Part(const Compute& compute, const Backend& cpu, const Job& job, const ParamSets& sets,
       const Supervision& supervision)
      : compute_(compute),
        cpu_(cpu),
        job_(job),
        sets_(sets),
        supervision_(supervision),
        order_(order_of_sets(cpu, job, sets)),
        group_(sets_in_a_group(cpu, job, sets.size())),
        is_done_((sets.size() + group_ - 1) / group_),
        groups_left_(is_done_.size()),
        summaries_(sets.size()),
        pass_on_stop_(supervision.stop, [this] { end(); }) {}

  double work_of(std::size_t sets) const {
    return static_cast<double>(sets) *
           static_cast<double>((job_.rows - job_.first_row) * job_.pairs);
  }
  Rate cpu_rate() const {
    const double seconds = compute_.seconds_now() - started_;
    return {work_of(cpu_sets_), seconds};
  }

  void end() { ending_.request_stop(); }
  /// Waits a moment, and returns whether the part has ended.
  bool ends_soon() {
    constexpr std::chrono::milliseconds moment{20};
    std::unique_lock lock(mutex_);
    std::condition_variable_any().wait_for(lock, ending_.get_token(), moment, [] { return false; });
    return has_ended();
  }
  bool has_ended() const { return ending_.stop_requested(); }

  void run_on_cpu() {
    const Backend alone{.kernel = cpu_.kernel, .draws_in = cpu_.draws_in};
    share_out(is_done_.size(), cpu_.threads, [&](std::size_t index, int thread) {
      const std::size_t group = is_done_.size() - 1 - index;
      std::size_t counted = 0;
      const auto count = [&](std::size_t done) {
        cpu_sets_ += done - std::exchange(counted, done);
        if (thread == 0 && supervision_.on_progress)
          supervision_.on_progress(std::min(cpu_sets_ + gpu_sets_, sets_.size()));
      };
      if (group >= gpu_groups_) run_groups(alone, group, group + 1, count);
    });
  }

  /// Runs the GPUs' `share` of what is left, and returns how many sets that was.
  std::size_t run_on_gpus(const Backend& gpus, double share) {
    // So many fill the largest GPU, and more would only delay the next measurement.
    constexpr std::size_t most_sets = 262'144;
    const std::size_t left = sets_.size() - std::min(cpu_sets_ + gpu_sets_, sets_.size());
    const auto wanted = static_cast<std::size_t>(static_cast<double>(left) * share);
    const std::size_t first = gpu_groups_;
    const std::size_t end =
        std::min(first + std::min(wanted, most_sets) / group_ + 1, is_done_.size());
    if (first == end || !run_groups(gpus, first, end, {})) return 0;
    gpu_groups_ = end;
    gpu_sets_ += indexes_of(first, end).size();
    return indexes_of(first, end).size();
  }

  /// The GPUs have checked a sample of each share, but only now is the best set known.
  void check_winner(const StrategyModule& strategy) const {
    if (gpu_groups_ == 0 || groups_left_ != 0) return;
    const std::size_t winner = supervision_.winner(summaries_);
    demand_same_bits(strategy, sets_[winner], summaries_[winner],
                     run_some({.kernel = &strategy.scalar}, std::span(&winner, 1), {}).front());
  }

  std::vector<Summary> take_summaries() {
    if (groups_left_ != 0) throw Cancelled();
    return std::move(summaries_);
  }

 private:
  std::span<const std::size_t> indexes_of(std::size_t first, std::size_t end) const {
    return std::span(order_).first(std::min(end * group_, order_.size())).subspan(first * group_);
  }

  /// On random paths the indexes follow each other. See order_of_sets().
  std::vector<Summary> run_some(const Backend& backend, std::span<const std::size_t> indexes,
                                const Supervision& supervision) const {
    Job job = job_;
    job.paths.first += static_cast<std::uint32_t>(indexes.front());
    return run_sets(backend, job, sets_.at(indexes), supervision);
  }

  /// Returns false if the part ended first.
  bool run_groups(const Backend& backend, std::size_t first, std::size_t end,
                  const std::function<void(std::size_t)>& on_progress) {
    const std::span<const std::size_t> indexes = indexes_of(first, end);
    std::vector<Summary> own;
    try {
      if (has_ended()) return false;
      own = run_some(backend, indexes, {on_progress, ending_.get_token()});
    } catch (const Cancelled&) {
      return false;
    }
    std::unique_lock lock(mutex_);
    put_in_place(own, indexes, summaries_);
    for (std::size_t group = first; group < end; ++group) {
      groups_left_ -= is_done_[group] ? 0 : 1;
      is_done_[group] = true;
    }
    const bool is_all_done = groups_left_ == 0;
    lock.unlock();
    if (is_all_done) this->end();
    return true;
  }

  const Compute& compute_;
  const Backend& cpu_;
  const Job& job_;
  const ParamSets& sets_;
  const Supervision& supervision_;
  std::vector<std::size_t> order_;
  std::size_t group_;  ///< The sets in each.
  double started_ = compute_.seconds_now();
  std::atomic<std::size_t> cpu_sets_ = 0;
  std::atomic<std::size_t> gpu_sets_ = 0;
  std::atomic<std::size_t> gpu_groups_ = 0;  ///< The GPUs have done all groups before this one.

  std::mutex mutex_;
  std::vector<bool> is_done_;  ///< [group]
  std::size_t groups_left_;
  std::vector<Summary> summaries_;
  std::stop_source ending_;
  std::stop_callback<std::function<void()>> pass_on_stop_;
};

Scheduler::Scheduler(const StrategyModule& strategy, const Compute& compute, std::size_t work)
    : strategy_(&strategy), compute_(compute), work_left_(static_cast<double>(work)) {}

Backend Scheduler::start_gpus() const {
  return cuda_backend(*strategy_, {.gpus = compute_.gpus}, {.stop = abandon_start_.get_token()});
}

double Scheduler::seconds_to_start() const {
  // The driver takes about a second to start, and nvcc far longer to compile a user's strategy.
  return compute_.gpu_start_seconds.value_or(strategy_->open_cuda == bundled_cuda_code ? 1 : 20);
}

const Backend* Scheduler::gpus_if_ready(const Rate& cpu_in_this_part) {
  if (!gpus_ && seconds_to_start() == 0) gpus_ = start_gpus();
  if (gpus_) return &*gpus_;

  if (starting_.valid()) {
    if (starting_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      gpus_ = starting_.get();
    return gpus_ ? &*gpus_ : nullptr;
  }
  const Rate cpu{cpu_.work + cpu_in_this_part.work, cpu_.seconds + cpu_in_this_part.seconds};
  // A search with feedback declares only its first round. Past that, it is taken to be half done.
  const double left = work_left_ > 0 ? work_left_ - cpu_in_this_part.work : cpu.work;
  // A CPU that has nothing to show after that long has a large job too.
  const bool has_time = cpu.per_second() > 0 ? left > cpu.per_second() * 2 * seconds_to_start()
                                             : cpu.seconds > seconds_to_start();
  if (has_time) starting_ = std::async(std::launch::async, &Scheduler::start_gpus, this);
  return nullptr;
}

void Scheduler::feed_gpus(Part& part) {
  try {
    const Backend* gpus = nullptr;
    while ((gpus = gpus_if_ready(part.cpu_rate())) == nullptr) {
      if (part.ends_soon()) return;
    }
    for (std::size_t sets = 1; sets > 0 && !part.has_ended();) {
      const double cpu = cpu_.seconds > 0 ? cpu_.per_second() : part.cpu_rate().per_second();
      const double share = gpu_.work > 0 ? gpu_.per_second() / (gpu_.per_second() + cpu) : 1;
      const double started = compute_.seconds_now();
      sets = part.run_on_gpus(*gpus, share);
      if (sets > 0)
        gpu_ = {gpu_.work + part.work_of(sets), gpu_.seconds + compute_.seconds_now() - started};
    }
  } catch (const BitsDiffer&) {
    part.end();
    throw;
  } catch (const std::runtime_error& error) {
    gpu_failure_ = error.what();
  }
}

void Scheduler::report(Backend& backend) {
  if (!cpu_backend_) cpu_backend_ = Backend{backend.name, backend.detail};
  if (gpus_ && (gpu_.work > 0 || gpu_failure_.empty())) {
    backend.name = "cuda";
    backend.detail = gpus_->detail + ", beside the CPU: " + cpu_backend_->detail;
    backend.fallback_reason.clear();
  }
  if (!gpu_failure_.empty()) {
    backend.fallback_reason = gpu_failure_;
    backend.wanted_gpu = true;
  }
}

std::vector<Summary> Scheduler::run_part(const Backend& backend, const Job& job,
                                         const ParamSets& sets, const Supervision& supervision) {
  Part part(compute_, backend, job, sets, supervision);
  std::future<void> feeding;
  if (gpu_failure_.empty()) feeding = std::async(std::launch::async, [&] { feed_gpus(part); });
  try {
    part.run_on_cpu();
  } catch (...) {
    part.end();
    throw;
  }
  const Rate cpu = part.cpu_rate();
  if (feeding.valid()) feeding.get();
  cpu_ = {cpu_.work + cpu.work, cpu_.seconds + cpu.seconds};
  work_left_ -= part.work_of(sets.size());
  part.check_winner(*strategy_);
  return part.take_summaries();
}

std::vector<Summary> Scheduler::run(Backend& backend, const Job& job, const ParamSets& sets,
                                    const Supervision& supervision) {
  if (sets.size() == 0) return {};
  std::vector<Summary> summaries;
  try {
    summaries = run_part(backend, job, sets, supervision);
  } catch (const BitsDiffer& error) {
    if (!compute_.must_finish) throw;
    // None of what these GPUs have given can be trusted.
    gpu_failure_ = error.what();
    gpu_ = {};
    summaries = run_sets(backend, job, sets, supervision);
  }
  report(backend);
  return summaries;
}

Backend schedule_backend(const StrategyModule& strategy, const Compute& compute, std::size_t sets,
                         std::size_t candles) {
  if (!auto_wants_a_gpu(compute, sets, candles))
    return choose_backend(strategy, compute, sets, candles);
  Backend backend =
      cpu_backend(strategy, compute, sets, "the CPU was done before a GPU could help");
  backend.scheduler = std::make_shared<Scheduler>(strategy, compute, sets * candles);
  return backend;
}

}  // namespace lockstep
