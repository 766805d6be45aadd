#include "daemon/field/keeper.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "daemon/runtime/priority.hpp"

namespace lockstep {
namespace {

bool is_same_field(const FieldOrder& one, const FieldOrder& other) {
  const auto parts = [](const FieldOrder& order) {
    return std::tie(order.epoch, order.config, order.stride, order.recent, order.compute.backend,
                    order.compute.threads);
  };
  return parts(one) == parts(other);
}

}  // namespace

FieldKeeper::FieldKeeper(const Config& config, StatusBoard& board)
    : board_(board), file_(field_file(config.state)) {}

FieldKeeper::~FieldKeeper() { superseded_.request_stop(); }

void FieldKeeper::follow(const Config& config, std::int64_t epoch) {
  const FieldOrder order = FieldOrder::of(config, epoch);
  if (followed_ && is_same_field(*followed_, order)) return;
  followed_ = order;
  std::exchange(superseded_, {}).request_stop();
  {
    const std::scoped_lock lock(mutex_);
    next_ = {config.strategy.module, order, why_no_field(config.field, config.strategy),
             superseded_.get_token()};
  }
  changed_.notify_all();
  if (!thread_.joinable())
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

void FieldKeeper::wake() {
  {
    const std::scoped_lock lock(mutex_);
    // A thread that is at work or resting has no use for being woken.
    if (std::exchange(has_news_, true)) return;
  }
  changed_.notify_all();
}

void FieldKeeper::hurry() {
  {
    const std::scoped_lock lock(mutex_);
    has_news_ = is_hurried_ = true;
  }
  changed_.notify_all();
}

void FieldKeeper::serve(const std::stop_token& stop) {
  serve_behind_trading();
  for (;;) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [this] { return next_.has_value(); })) return;
    Assignment assignment = std::exchange(next_, {}).value();
    lock.unlock();
    try {
      keep(std::move(assignment));
    } catch (const Cancelled&) {
      log_debug("the field has been stopped");
    }
  }
}

void FieldKeeper::keep(Assignment assignment) {
  constexpr int most_failures = 3;
  if (!assignment.why_none.empty()) {
    file_.write([] { return Json::object(); });
    show({FieldState::off, assignment.why_none});
    return;
  }
  recall_speed(assignment.order);
  std::string cause;
  for (int failures = 0; failures < most_failures;) {
    show({FieldState::building, cause});
    try {
      run(assignment, failures);
    } catch (const Cancelled&) {
      throw;
    } catch (const WorkerFault& fault) {
      // A set that has failed once would fail again on the same candle.
      const auto lasting = find_failing_set(assignment, fault);
      cause = lasting ? *lasting + "; leave such sets out with field.space or field.constraints"
                      : fault.what();
      failures = lasting ? most_failures : failures + 1;
    } catch (const InputError& error) {
      cause = error.what();
      failures = most_failures;
    } catch (const std::exception& error) {
      cause = error.what();
      ++failures;
      rest(10, assignment.stop);
    }
  }
  log_warning("the standing field has stopped: {}", cause);
  show({FieldState::failed, cause});
}

void FieldKeeper::run(Assignment& assignment, int& failures) {
  constexpr int steps_to_forgive = 100;
  FieldOrder& order = assignment.order;
  HostedField field(*assignment.strategy, order, assignment.stop);
  FieldPace pace(order.config.budget);
  ShownField shown;
  for (int updates = 0;;) {
    const FieldStep step = field.step();
    order.speed = step.speed;
    if (!step.figures.empty()) {
      // The file comes first, so that whatever the status shows can be swept.
      store(order, step.recipe);
      shown.figures = std::make_shared<const Json>(parse_json(step.figures));
      if (++updates == steps_to_forgive) failures = 0;
    }
    shown.state = step.is_current && shown.figures ? FieldState::current : FieldState::building;
    show(shown);
    if (const auto fewer = pace.fewer_sets(step.cost)) {
      log_warning("the standing field is too slow for field.budget, and shrinks from {} sets to {}",
                  step.cost.sets, *fewer);
      order.speed.sets_in_time = fewer;
      store(order, {});
      return;
    }
    rest(pace.seconds_of_rest(step.cost), assignment.stop);
    if (step.is_current) await_news(assignment.stop);
  }
}

std::optional<std::string> FieldKeeper::find_failing_set(const Assignment& assignment,
                                                         const WorkerFault& first) {
  if (first.site.params) return first.what();
  if (!first.site.is_in_call) return std::nullopt;
  FieldOrder order = assignment.order;
  order.compute = {.backend = BackendRequest::scalar, .threads = 1};
  // The first sets are spread over the whole space, and one lane would take hours over a million.
  order.config.sets =
      std::min(order.config.sets.value_or(field_sets_on_a_cpu), field_sets_on_a_cpu);
  try {
    HostedField field(*assignment.strategy, order, assignment.stop);
    for (FieldStep step; !step.is_current; step = field.step())
      rest(FieldPace(order.config.budget).seconds_of_rest(step.cost), assignment.stop);
  } catch (const Cancelled&) {
    throw;
  } catch (const WorkerFault& fault) {
    if (fault.site.params) return fault.what();
  } catch (const std::exception& error) {
    log_debug("the field's sets could not be tried one at a time: {}", error.what());
  }
  return std::nullopt;
}

void FieldKeeper::rest(double seconds, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, std::chrono::duration<double>(seconds),
                    [this] { return is_hurried_; });
  if (stop.stop_requested()) throw Cancelled();
}

void FieldKeeper::await_news(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [this] { return has_news_; });
  has_news_ = false;
  if (stop.stop_requested()) throw Cancelled();
}

void FieldKeeper::recall_speed(FieldOrder& order) const {
  file_.read([&](const Json& json) {
    const Json& speed = json.at("speed");
    if (speed.at("epoch") != order.epoch || speed.at("budget") != order.config.budget) return;
    if (speed.contains("sets"))
      order.speed.sets_in_time = std::max<std::size_t>(speed["sets"].get<std::size_t>(), 2);
    if (speed.contains("gpu_is_faster"))
      order.speed.gpu_is_faster = speed["gpu_is_faster"].get<bool>();
  });
}

void FieldKeeper::store(const FieldOrder& order, const std::string& recipe) {
  file_.write([&] {
    Json json{{"speed", {{"epoch", order.epoch}, {"budget", order.config.budget}}}};
    if (order.speed.sets_in_time) json["speed"]["sets"] = *order.speed.sets_in_time;
    if (order.speed.gpu_is_faster) json["speed"]["gpu_is_faster"] = *order.speed.gpu_is_faster;
    if (!recipe.empty()) json["recipe"] = parse_json(recipe);
    return json;
  });
}

void FieldKeeper::show(const ShownField& field) {
  board_.update([&](Status& status) { status.field = field; });
}

}  // namespace lockstep
