#include "bridge.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include "backtest/compiler/loader.hpp"
#include "backtest/param_value.hpp"
#include "backtest/report/study_report.hpp"
#include "backtest/run/remote_job.hpp"
#include "backtest/search/study/study.hpp"
#include "base/json.hpp"
#include "data/formats/arrow/arrow_part.hpp"

namespace lockstep {
namespace {

/// A reference to a Python object that can be copied and dropped without holding the GIL.
using Held = std::shared_ptr<const nb::object>;

Held hold(nb::handle object) {
  return {new nb::object(nb::borrow(object)), [](const nb::object* held) {
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

Table read_with_pyarrow(const std::filesystem::path& file, TableFormat format,
                        std::int64_t /*most_bytes*/) {
  const nb::gil_scoped_acquire gil;
  const nb::object read = nb::module_::import_("lockstep._frames").attr("read_arrow_file");
  return table_of(read(nb::bytes(file.c_str()), format == TableFormat::parquet));
}

class PythonProposer final : public Proposer {
 public:
  explicit PythonProposer(nb::handle bridge) : bridge_(hold(bridge)) {}

  void start(const StudyPlan& plan, Study& study) override {
    study_ = &study;
    Json space = Json::array();
    for (const Dimension& dimension : plan.space.dimensions()) {
      Json choices = Json::array();
      for (const double value : dimension.choices())
        choices.push_back(value_json(dimension.param(), value));
      space.push_back({{"name", dimension.name()},
                       {"low", dimension.value_at(0)},
                       {"high", dimension.value_at(1)},
                       {"whole", dimension.param().whole},
                       {"log", dimension.is_logarithmic()},
                       {"choices", choices},
                       {"step", dimension.param().whole ? 0 : dimension.step()},
                       {"numbers", dimension.choices()}});
    }
    Json goals = Json::array();
    for (const Objective& objective : plan.objectives)
      goals.push_back({{"name", objective.name()}, {"minimize", objective.value_of(1) < 0}});
    Json earlier = Json::array();
    study.scan([&](const Trial& trial) { earlier.push_back(trial_json(study, trial)); });
    const nb::gil_scoped_acquire gil;
    bridge_->attr("start")(to_text(Json::array({space, goals, earlier})));
  }

  std::vector<std::vector<double>> ask(std::size_t count) override {
    const nb::gil_scoped_acquire gil;
    return nb::cast<std::vector<std::vector<double>>>(bridge_->attr("ask")(count));
  }

  void tell(std::span<const Trial> trials) override {
    Json told = Json::array();
    for (const Trial& trial : trials) told.push_back(trial_json(*study_, trial));
    const nb::gil_scoped_acquire gil;
    bridge_->attr("tell")(to_text(told));
  }

 private:
  Held bridge_;
  const Study* study_ = nullptr;
};

/// Passes the engine's log to Python. It needs no mutex, because it takes the GIL.
class PythonLog final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    const nb::gil_scoped_acquire gil;
    nb::module_::import_("lockstep._calls")
        .attr("log")(message.level >= spdlog::level::warn,
                     text_of({message.payload.data(), message.payload.size()}));
  }
  void flush_() override {}
};

}  // namespace

nb::str text_of(std::string_view text) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its size follows
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

Table table_of(nb::handle table) {
  const auto column = [held = hold(table)](std::size_t index) -> TableColumn {
    const nb::gil_scoped_acquire gil;
    const nb::object values = held->attr("column")(index);
    if (nb::isinstance<nb::bytes>(values)) return values_in<double>(values);
    if (nb::isinstance<nb::list>(values)) return nb::cast<std::vector<std::string>>(values);
    return TimeValues{values_in<Millis>(values.attr("millis")),
                      nb::cast<bool>(values.attr("is_zoned")),
                      nb::cast<std::string>(values.attr("zone"))};
  };
  return {nb::cast<std::vector<std::string>>(table.attr("names")),
          nb::cast<std::size_t>(table.attr("rows")), column};
}

void use_pyarrow() {
  static const ArrowPart part{.version = ArrowPart::current_version, .read = read_with_pyarrow};
  use_arrow_part(part);
}

RemoteEvaluator remote_evaluator_of(nb::handle cluster) {
  if (cluster.is_none()) return {};
  return [held = hold(cluster)](const BacktestContext& context, Backend& backend,
                                const ParamSets& sets, const Period& period) {
    const nb::gil_scoped_acquire gil;
    if (!nb::cast<bool>(held->attr("is_started"))) {
      std::string remote_job;
      std::string module;
      {
        const nb::gil_scoped_release free;
        remote_job = pack_remote_job(context);
        module = portable_module(*context.strategy.module);
      }
      held->attr("start")(nb::bytes(remote_job.data(), remote_job.size()),
                          text_of(context.strategy.module->name),
                          nb::bytes(module.data(), module.size()));
    }
    const auto is_stopped =
        nb::cpp_function([stop = context.stop] { return stop.stop_requested(); });
    const nb::object done =
        held->attr("evaluate")(bytes_of(sets.values), sets.size(), bytes_of(period), is_stopped);
    if (done.is_none()) throw Cancelled();
    backend.name = "dask";
    backend.detail = nb::cast<std::string>(done[1]);
    backend.fallback_reason = nb::cast<std::string>(done[2]);
    std::vector<Metrics> metrics = values_in<Metrics>(done[0]);
    if (metrics.size() != sets.size())
      throw std::runtime_error("the workers sent back another number of results");
    return metrics;
  };
}

std::shared_ptr<Proposer> proposer_of(nb::handle bridge) {
  return bridge.is_none() ? nullptr : std::make_shared<PythonProposer>(bridge);
}

void log_to_python() {
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("lockstep", std::make_shared<PythonLog>()));
}

}  // namespace lockstep
