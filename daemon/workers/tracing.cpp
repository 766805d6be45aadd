#include "daemon/workers/tracing.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "backtest/report/output.hpp"
#include "base/digest.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

/// A module's functions are plain pointers, so each traced module or kernel needs functions of its
/// own, which find the original by the number of their slot.
constexpr std::size_t slot_count = 64;

struct Slot {
  const StrategyModule* strategy = nullptr;
  const Kernel* kernel = nullptr;
  StrategyModule copy{};  ///< The `scalar` of this copy is the traced `kernel`.
};

struct Tracer {
  CallRecord* record = nullptr;
  std::mutex mutex;
  std::array<Slot, slot_count> slots;
};

Tracer& tracer() {
  static Tracer one;
  return one;
}

void write_text(CallRecord::Text& place, std::string_view text) {
  place.at(text.copy(place.data(), place.size() - 1)) = '\0';
}

[[noreturn]] void end_for_exception(std::string_view what) {
  // The mutex is never unlocked, so that only the first thread to throw writes.
  tracer().mutex.lock();
  write_text(tracer().record->exception, what.empty() ? "with no text" : what);
  std::_Exit(1);
}

struct TracedCall {
  const double* params = nullptr;  ///< Null means those of the latest states made.
  int sets = 1;
  const Job* job = nullptr;
  const Candle* candle = nullptr;
  const Tile* tile = nullptr;  ///< The part of `job` that the call takes, if not all.
};

void begin_call(const StrategyModule& strategy, const TracedCall& call) {
  CallRecord& record = *tracer().record;
  const bool is_alone = record.running++ == 0;
  record.candles = 0;
  if (const Job* const job = call.job) {
    record.candles =
        (call.tile != nullptr ? call.tile->rows : job->rows - job->first_row) * job->pairs;
  }
  const std::uint64_t number = ++record.begun;
  if (!is_alone) return;
  record.described = call.sets == 1 ? number : 0;
  record.candle = call.candle == nullptr ? Candle{-1} : *call.candle;
  if (call.params == nullptr && !strategy.params.empty()) return;
  write_text(record.name, strategy.name);
  write_text(record.code_id, strategy.code_id);
  if (call.sets == 1) write_text(record.params, describe_set(strategy, call.params));
}

template <class Function, class... Arguments>
auto make_call(const Slot& slot, const TracedCall& call, Function function,
               Arguments&&... arguments) {
  struct Running {
    Running() = default;
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() { --tracer().record->running; }
  };
  begin_call(*slot.strategy, call);
  const Running running;
  try {
    return function(std::forward<Arguments>(arguments)...);
  } catch (const std::exception& error) {
    end_for_exception(error.what());
  } catch (...) {
    end_for_exception("that is no std::exception");
  }
}

template <std::size_t Index>
void redirect(StrategyModule& copy) {
  static const Slot& slot = tracer().slots.at(Index);
  Stepper& stepper = copy.stepper;
  stepper.start = [](void* state, double* arena, const double* params, Millis timeframe,
                     bool is_live) {
    make_call(slot, {params}, slot.strategy->stepper.start, state, arena, params, timeframe,
              is_live);
  };
  stepper.warmup = [](const double* params, Millis timeframe) {
    return make_call(slot, {params}, slot.strategy->stepper.warmup, params, timeframe);
  };
  stepper.decide = [](void* state, const Context& candle, const Position<double>& position,
                      const ExitCosts& costs) {
    return make_call(slot, {.candle = &candle}, slot.strategy->stepper.decide, state, candle,
                     position, costs);
  };
  stepper.run = [](const Job& job, void* states, const Ledger& ledger, const Recording& recording,
                   bool liquidate) {
    make_call(slot, {.job = &job}, slot.strategy->stepper.run, job, states, ledger, recording,
              liquidate);
  };
  Kernel& kernel = copy.scalar;
  kernel.window_slots = [](const Block& block, Millis timeframe) {
    return make_call(slot, {block.params, block.sets}, slot.kernel->window_slots, block, timeframe);
  };
  kernel.list_series = [](const Block& block, Millis timeframe, const SeriesListener& listener) {
    make_call(slot, {block.params, block.sets}, slot.kernel->list_series, block, timeframe,
              listener);
  };
  kernel.call_series = [](const Job& job, const SeriesCall& call) {
    return make_call(slot,
                     {.sets = 0, .job = call.tile != nullptr ? &job : nullptr, .tile = call.tile},
                     slot.kernel->call_series, job, call);
  };
  kernel.start = [](const Job& job, const Block& block) {
    make_call(slot, {block.params, block.sets}, slot.kernel->start, job, block);
  };
  kernel.advance = [](const Job& job, const Block& block, const Tile& tile) {
    make_call(slot, {block.params, block.sets, &job, nullptr, &tile}, slot.kernel->advance, job,
              block, tile);
  };
}

template <std::size_t... Index>
constexpr auto redirections(std::index_sequence<Index...> /*all*/) {
  return std::array{&redirect<Index>...};
}

/// Gives null when all slots are taken. The daemon then still survives a fault, but says less about
/// it.
Slot* slot_for(const StrategyModule& strategy, const Kernel& kernel);

const Kernel* open_traced_simd(const StrategyModule& copy, Simd simd) {
  auto& slots = tracer().slots;
  const StrategyModule& strategy =
      *std::ranges::find(slots, &copy, [](const Slot& slot) { return &slot.copy; })->strategy;
  const Kernel* const kernel = strategy.open_simd != nullptr
                                   ? strategy.open_simd(strategy, simd)
                                   : strategy.simd.at(static_cast<std::size_t>(simd));
  const Slot* const slot = kernel == nullptr ? nullptr : slot_for(strategy, *kernel);
  return slot == nullptr ? kernel : &slot->copy.scalar;
}

Slot* slot_for(const StrategyModule& strategy, const Kernel& kernel) {
  const std::scoped_lock lock(tracer().mutex);
  for (std::size_t index = 0; index < slot_count; ++index) {
    Slot& slot = tracer().slots.at(index);
    if (slot.kernel == &kernel || &slot.copy == &strategy) return &slot;
    if (slot.kernel != nullptr) continue;
    slot = {&strategy, &kernel, strategy};
    slot.copy.scalar = kernel;
    slot.copy.open_simd = open_traced_simd;
    redirections(std::make_index_sequence<slot_count>()).at(index)(slot.copy);
    return &slot;
  }
  return nullptr;
}

}  // namespace

void trace_calls_in(CallRecord& record) { tracer().record = &record; }

const StrategyModule& traced(const StrategyModule& strategy) {
  const Slot* const slot =
      tracer().record == nullptr ? nullptr : slot_for(strategy, strategy.scalar);
  return slot == nullptr ? strategy : slot->copy;
}

void enter_phase(EvaluationPhase phase) {
  if (tracer().record != nullptr) tracer().record->phase = phase;
}

std::string describe_set(const StrategyModule& strategy, const double* params) {
  std::string text = describe_params(params_json(strategy, {params, strategy.params.size()}));
  constexpr std::size_t room = std::tuple_size_v<CallRecord::Text>;
  if (text.size() < room) return text;
  // The text also tells sets apart, so a hash stands for the part that does not fit.
  const std::string rest = fmt::format(" and more ({})", sha256_of(text));
  return text.substr(0, text.rfind(' ', room - rest.size() - 1)) + rest;
}

}  // namespace lockstep
