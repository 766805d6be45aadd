#include "daemon/field/sizing.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "backtest/run/metrics.hpp"
#include "base/error.hpp"
#include "daemon/field/recent_window.hpp"
#include "daemon/field/work_clock.hpp"
#include "kernels/running_sets.hpp"

namespace lockstep {
namespace {

constexpr std::size_t field_mebibytes_on_a_cpu = 256;
constexpr std::size_t field_mebibytes_on_a_gpu = 4096;

Backend field_backend(const StrategyModule& strategy, const FieldRoom& room, std::size_t sets) {
  Compute compute = room.compute;
  compute.must_finish = true;
  return room.gpu_failure.empty() ? choose_backend(strategy, compute, sets, room.candles)
                                  : in_place_of_gpu(strategy, compute, sets, room.gpu_failure);
}

/// What a set takes beside its trading: its parameters, its figures and its earlier progress.
std::size_t bytes_of_figures(const ParamSets& sets) {
  return (sets.params + 1) * sizeof(double) + 2 * sizeof(Summary) + sizeof(Metrics) +
         (RecentWindow::most_marks + 2) * sizeof(SetProgress);
}

/// `backend_for` takes a number of sets.
SizedField fit_field(const FieldConfig& config, const StrategyChoice& live, const Job& job,
                     const FieldRoom& room,
                     const std::function<Backend(std::size_t)>& backend_for) {
  const FieldSpace space = FieldSpace::of(config, live);
  SizedField field{.backend = backend_for(config.sets.value_or(most_field_sets)),
                   .speed = room.speed};
  const bool has_gpu = field.backend.gpu.has_value();
  const std::size_t wanted = config.sets.value_or(has_gpu ? most_field_sets : field_sets_on_a_cpu);
  const std::size_t mebibytes =
      config.memory.value_or(has_gpu ? field_mebibytes_on_a_gpu : field_mebibytes_on_a_cpu);

  field.count = std::min(wanted, room.speed.sets_in_time.value_or(wanted));
  std::string limit = fmt::format("field.budget, which is {}", config.budget);
  for (;;) {
    field.sets = space.draw(live, field.count);
    const std::size_t drawn = field.sets.size();
    // Fewer sets take fewer threads, each of which has memory of its own.
    if (!has_gpu) field.backend = backend_for(drawn);
    field.bytes = RunningSets::bytes_for(field.backend, job, field.sets) +
                  drawn * bytes_of_figures(field.sets);
    const double room_left =
        static_cast<double>(mebibytes << 20U) / static_cast<double>(field.bytes);
    if (room_left >= 1) break;
    if (drawn <= 2) {
      throw InputError("not even two sets fit in {} MiB; raise field.memory_mib", mebibytes);
    }
    // Some memory does not depend on the number of sets, so this aims a little low.
    field.count = std::max<std::size_t>(
        static_cast<std::size_t>(0.98 * room_left * static_cast<double>(drawn)), 2);
    limit = fmt::format("field.memory_mib, which is {}", mebibytes);
  }
  if (field.count < wanted) {
    field.shrunk = fmt::format("The field has {} sets in place of {}, to stay within {}.",
                               field.sets.size(), wanted, limit);
  }
  return field;
}

/// Times one step of the field's first sets, which are spread over its whole space.
double sets_a_second(const Backend& backend, const ParamSets& sets, const Job& job,
                     const Compute& compute) {
  // A GPU reaches its speed only with many more sets than a CPU needs.
  const std::size_t enough = backend.gpu ? 65'536 : field_sets_on_a_cpu;
  std::vector<std::size_t> sample(std::min(sets.size(), enough));
  std::iota(sample.begin(), sample.end(), 0);
  RunningSets running(backend, job, sets.at(sample));
  const WorkClock clock(compute);
  running.advance(job);
  const std::size_t done = running.summaries(job).size();
  return static_cast<double>(done) / clock.seconds(backend);
}

}  // namespace

SizedField size_field(const FieldConfig& config, const StrategyChoice& live, const Job& job,
                      const FieldRoom& room) {
  const StrategyModule& strategy = *live.module;
  const auto on_cpu = [&](std::size_t sets) {
    return cpu_backend(strategy, room.compute, sets, "the GPU was measured to be slower");
  };
  const bool is_automatic = room.compute.backend == BackendRequest::automatic;
  if (is_automatic && room.speed.gpu_is_faster == false)
    return fit_field(config, live, job, room, on_cpu);

  SizedField field = fit_field(config, live, job, room, [&](std::size_t sets) {
    return field_backend(strategy, room, sets);
  });
  if (!is_automatic || !field.backend.gpu || room.speed.gpu_is_faster.has_value()) return field;

  const double cpu_rate = sets_a_second(on_cpu(field.sets.size()), field.sets, job, room.compute);
  const bool gpu_is_faster = sets_a_second(field.backend, field.sets, job, room.compute) > cpu_rate;
  if (!gpu_is_faster) field = fit_field(config, live, job, room, on_cpu);
  field.speed.gpu_is_faster = gpu_is_faster;
  return field;
}

std::optional<std::size_t> FieldPace::fewer_sets(const FieldCost& cost) {
  constexpr std::size_t fewest_sets = 64;
  constexpr double seconds_to_rebuild = 3600;
  // A step of a few rows is mostly spent on the figures, and says little of a rebuild.
  constexpr std::size_t telling_rows = 100;
  if (cost.rows == 0) return std::nullopt;
  const double a_row = cost.seconds / budget_ / static_cast<double>(cost.rows);
  double excess = a_row / seconds_of(cost.timeframe);
  if (cost.rows >= telling_rows) {
    excess =
        std::max(excess, a_row * static_cast<double>(cost.rows_to_rebuild) / seconds_to_rebuild);
  }
  slow_steps_ = excess > 1 ? slow_steps_ + 1 : 0;
  if (slow_steps_ < 3 || cost.sets <= fewest_sets) return std::nullopt;
  slow_steps_ = 0;
  // Half of what would just fit leaves room for a busier day.
  return std::max(fewest_sets,
                  static_cast<std::size_t>(static_cast<double>(cost.sets) / excess / 2));
}

}  // namespace lockstep
