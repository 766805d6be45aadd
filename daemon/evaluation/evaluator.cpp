#include "daemon/evaluation/evaluator.hpp"

#include <algorithm>

#include <boost/asio/post.hpp>
#include <spdlog/spdlog.h>

#include "daemon/evaluation/evaluate.hpp"
#include "daemon/priority.hpp"

namespace lockstep {

Evaluator::Evaluator(Executor loop, std::filesystem::path state_folder,
                     const EvaluationConfig& config, Callbacks callbacks)
    : loop_(std::move(loop)),
      state_folder_(std::move(state_folder)),
      config_(config),
      callbacks_(std::move(callbacks)) {}

void Evaluator::on_bar(Millis close) {
  const Millis period = close / config_.every;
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
  worker_ = std::jthread([this, config = config_,
                          candles = std::move(refetched)](const std::stop_token& stop) {
    yield_to_trading();
    std::optional<EvaluationRecord> record;
    std::string failure;
    try {
      record = evaluate(state_folder_, config, candles, stop);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    asio::post(loop_, [this, record = std::move(record), failure] { conclude(record, failure); });
  });
}

void Evaluator::conclude(const std::optional<EvaluationRecord>& record,
                         const std::string& failure) {
  // A fast replay passes many periods a second, and evaluating each would only slow it down.
  constexpr SteadyClock::duration least_rest = std::chrono::seconds(2);
  const auto now = SteadyClock::now();
  running_ = false;
  resting_until_ = now + std::max(least_rest, duration_cast<SteadyClock::duration>(
                                                  (now - started_) * (1 / config_.budget - 1)));
  if (record) {
    callbacks_.on_result(*record);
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
