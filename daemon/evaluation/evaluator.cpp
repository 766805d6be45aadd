#include "daemon/evaluation/evaluator.hpp"

#include <algorithm>

#include <boost/asio/post.hpp>

#include "base/log.hpp"

namespace lockstep {

Evaluator::Evaluator(Executor loop, Config config, Callbacks callbacks)
    : loop_(std::move(loop)), config_(std::move(config)), callbacks_(std::move(callbacks)) {}

void Evaluator::configure(const Config& config) {
  config_ = config;
  was_reconfigured_ = true;
}

void Evaluator::on_bar(Millis close) {
  const Millis period = close / config_.evaluation.every;
  if (running_ || period == evaluated_period_ || SteadyClock::now() < resting_until_) return;
  evaluated_period_ = period;
  start();
}

void Evaluator::finish(std::function<void()> done) {
  done_ = std::move(done);
  if (!running_) start();
}

void Evaluator::start() {
  running_ = true;
  last_is_running_ = done_ != nullptr;
  spawn(loop_, prepare_and_run());
}

Task<> Evaluator::prepare_and_run() {
  PairCandles refetched = co_await callbacks_.prepare();
  started_ = SteadyClock::now();
  was_reconfigured_ = false;
  thread_ = std::jthread(
      [this, config = config_, candles = std::move(refetched)](const std::stop_token& stop) {
        std::optional<WorkerEvaluation> evaluated;
        std::string failure;
        try {
          evaluated = evaluate_in_worker(config, candles, stop);
        } catch (const std::exception& error) {
          failure = error.what();
        }
        asio::post(loop_, [this, outcome = std::move(evaluated), failure]() mutable {
          conclude(std::move(outcome), failure);
        });
      });
}

void Evaluator::conclude(std::optional<WorkerEvaluation> evaluated, const std::string& failure) {
  // A fast replay passes many periods a second, and evaluating each would only slow it down.
  constexpr SteadyClock::duration least_rest = std::chrono::seconds(2);
  const auto now = SteadyClock::now();
  running_ = false;
  resting_until_ =
      now + std::max(least_rest, duration_cast<SteadyClock::duration>(
                                     (now - started_) * (1 / config_.evaluation.budget - 1)));
  if (evaluated) {
    // The new configuration may keep more candles, so this horizon must not prune any.
    if (was_reconfigured_) evaluated->retention_horizon = 0;
    callbacks_.on_result(*evaluated);
  } else {
    callbacks_.on_failure(failure);
  }

  if (last_is_running_) {
    done_();
  } else if (done_) {
    start();
  }
}

}  // namespace lockstep
