// The module lockstep._native, which binds backtest/api.hpp. Keywords fill its requests through the
// same tables of options as the program's flags do, so that both mean the same.
#include <sstream>

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "backtest/api.hpp"
#include "backtest/compiler/builder.hpp"
#include "backtest/param_value.hpp"
#include "backtest/report/csv.hpp"
#include "backtest/report/output.hpp"
#include "backtest/run/remote_job.hpp"
#include "backtest/search/study/study.hpp"
#include "base/option_name.hpp"
#include "bridge.hpp"
#include "call.hpp"
#include "data/files/file_name.hpp"
#include "replay.hpp"
#include "signals.hpp"

namespace lockstep {
namespace {

nb::tuple texts_of(const RunReport& report) {
  return nb::make_tuple(to_text(report.json), text_of(report.text));
}

/// `signals` is empty, or has each of the signal strategy's columns for each frame.
nb::tuple backtest_call(Call& call, const nb::list& signals) {
  BacktestRequest request;
  for (const nb::handle array : signals)
    request.market.columns_by_row.push_back(values_in<double>(array));
  if (!signals.empty()) request.trading.strategy = StrategyChoice::of(signals_strategy());
  std::ostringstream trades;
  std::vector<Millis> times;
  const BacktestOutcome outcome = without_gil([&] {
    call.fill(request);
    BacktestOutcome done = run_backtest(std::move(request));
    write_trades_csv(trades, done.analysis);
    times.reserve(done.analysis.rows());
    for (std::size_t row = 0; row < done.analysis.rows(); ++row)
      times.push_back(done.analysis.time(row));
    return done;
  });
  return nb::make_tuple(texts_of(outcome.report), text_of(trades.view()), bytes_of(times),
                        bytes_of(outcome.analysis.curves.equity), Replay{outcome.experiment});
}

/// Returns JSON with the values of each switch and choice, in their order and by their texts.
std::string named_values_json(std::span<const Param> params) {
  Json all = Json::object();
  for (const Param& param : params) {
    const std::vector<std::string> names = value_names(param);
    for (std::size_t place = 0; place < names.size(); ++place)
      all[param.name][names[place]] = value_json(param, static_cast<double>(place));
  }
  return to_text(all);
}

nb::tuple swept(const SweepOutcome& outcome, const StrategyModule& strategy) {
  return nb::make_tuple(texts_of(outcome.report), bytes_of(outcome.sets.values),
                        bytes_of(outcome.metrics), named_values_json(strategy.params));
}

nb::tuple sweep_call(Call& call, nb::handle cluster) {
  const RunHooks hooks = call.hooks(remote_evaluator_of(cluster));
  SweepRequest request;
  without_gil([&] { call.fill(request); });
  const StrategyModule& strategy = *request.trading.strategy.module;
  return swept(without_gil([&] { return run_sweep(std::move(request), hooks); }), strategy);
}

nb::tuple monte_carlo_call(Call& call) {
  const MonteCarloOutcome outcome = without_gil([&] {
    MonteCarloRequest request;
    call.fill(request);
    return run_monte_carlo(std::move(request), call.hooks());
  });
  return nb::make_tuple(texts_of(outcome.report), bytes_of(outcome.paths),
                        Replay{outcome.experiment, outcome.settings});
}

nb::tuple optimize_call(Call& call, nb::handle bridge, nb::handle cluster) {
  const std::shared_ptr<Proposer> proposer = proposer_of(bridge);
  const RunHooks hooks = call.hooks(remote_evaluator_of(cluster));
  return texts_of(without_gil([&] {
    OptimizeRequest request;
    request.search.proposer = proposer.get();
    request.given = call.fill(request);
    return run_optimize(std::move(request), hooks);
  }));
}

nb::tuple walk_forward_call(Call& call) {
  const WalkForwardOutcome outcome = without_gil([&] {
    WalkForwardRequest request;
    call.fill(request);
    return run_walk_forward(std::move(request), call.hooks());
  });
  return nb::make_tuple(texts_of(outcome.report), bytes_of(outcome.times), bytes_of(outcome.equity),
                        bytes_of(outcome.held));
}

nb::list read_call(Call& call) {
  const std::vector<CandleRun> runs = without_gil([&] {
    CandleSource source;
    call.fill(source);
    std::vector<Note> notes;
    std::vector<CandleRun> loaded = read_candles(source, notes);
    log_warnings(notes);
    return loaded;
  });
  nb::list all;
  for (const CandleRun& run : runs)
    all.append(
        nb::make_tuple(text_of(run.pair), format_duration(run.timeframe), bytes_of(run.candles)));
  return all;
}

Backtester open_backtester(Call& call) {
  return without_gil([&] {
    ExperimentRequest request;
    call.fill(request);
    return Backtester(std::move(request));
  });
}

std::string base_params(const Backtester& backtester) {
  return to_text(params_json(*backtester.strategy().module, backtester.strategy().params));
}

const Param& param_named(const Backtester& backtester, const std::string& name) {
  const StrategyModule& strategy = *backtester.strategy().module;
  return strategy.params[param_index(strategy, name)];
}

/// `values` is [set][name].
nb::tuple evaluate_batch(const Backtester& backtester, const Call& call,
                         const std::vector<std::string>& names, std::size_t count,
                         nb::handle values, nb::handle cluster) {
  const RunHooks hooks = call.hooks(remote_evaluator_of(cluster));
  BatchRequest batch{names, count, values_in<double>(values)};
  return swept(without_gil([&] {
                 call.apply(batch.ranking);
                 return backtester.evaluate(batch, hooks);
               }),
               *backtester.strategy().module);
}

/// One job's market and strategy, which a Dask worker keeps from chunk to chunk.
class Worker {
 public:
  Worker(const Call& call, const nb::bytes& remote_job, const std::string& strategy) {
    const std::string_view bytes(remote_job.c_str(), remote_job.size());
    const nb::gil_scoped_release free;
    call.apply(context_.compute);
    // A worker lives through many chunks, so starting a GPU is always worth its while.
    context_.compute.least_gpu_work = 0;
    context_.compute.gpu_start_seconds = 0;
    context_.strategy = StrategyChoice::named(strategy);
    remote_job_ = RemoteJob::open(bytes, *context_.strategy.module);
    context_.market = &remote_job_->market;
    context_.terms = remote_job_->terms;
    context_.stop = stop_.get_token();
  }

  nb::tuple evaluate(nb::handle values, std::size_t count, nb::handle ranges) const {
    const ParamSets sets{context_.strategy.params.size(), values_in<double>(values), count};
    const Period period = values_in<RowRange>(ranges);
    Backend backend;
    const std::vector<Metrics> metrics = without_gil([&] {
      backend = context_.backend_for(sets.size(), rows_in(period));
      return context_.evaluate(backend, sets, period);
    });
    return nb::make_tuple(bytes_of(metrics), to_text(backend_json(backend)));
  }

  bool has_gpu() const {
    const nb::gil_scoped_release free;
    return choose_backend(*context_.strategy.module, context_.compute, most_sets, 1)
        .gpu.has_value();
  }

  void stop() { stop_.request_stop(); }

 private:
  std::optional<RemoteJob> remote_job_;
  BacktestContext context_;
  std::stop_source stop_;
};

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    const nb::object type = nb::module_::import_("lockstep._calls").attr("InputError");
    PyErr_SetObject(type.ptr(), text_of(error.what()).ptr());
  }
}

/// Returns each keyword that a request takes, as `keywords` in _native.pyi describes it.
template <class Request>
nb::dict keywords_of() {
  Request request;
  OptionTable table;
  add_options(table, request);
  nb::dict keywords;
  for (const Option& option : table.options()) {
    keywords[text_of(keyword_for(option.name))] =
        nb::make_tuple(text_of(option.help), text_of(option.value_name), option.repeatable);
  }
  return keywords;
}

void define_metrics(nb::module_& module) {
  nb::list metrics;
  nb::list minimised;
  nb::list fractions;
  for (const MetricField& field : metric_fields) {
    metrics.append(text_of(field.name));
    if (field.lower_is_better) minimised.append(text_of(field.name));
    if (field.unit == Unit::fraction) fractions.append(text_of(field.name));
  }
  module.attr("metric_names") = metrics;
  module.attr("minimised_metrics") = minimised;
  module.attr("fraction_metrics") = fractions;
  module.def("describe_metric", [](const std::string& name, double value, double cash) {
    return describe_figure(value, metric_named(name).unit, cash);
  });
}

void define_tracing(nb::module_& module) {
  module.def("keep_traced", [](const std::string& name, const std::string& header) {
    const std::string file = keep_traced(name, header).string();
    return nb::bytes(file.data(), file.size());
  });
  const nb::object python = nb::module_::import_("sys").attr("executable");
  if (nb::isinstance<nb::str>(python)) use_python(nb::cast<std::string>(python));
}

void define(nb::module_& module) {
  // A notebook keeps its results until the process ends, which is no leak.
  nb::set_leak_warnings(false);
  use_option_spelling(quoted_keyword);
  log_to_python();
  use_pyarrow();
  nb::register_exception_translator(translate);
  define_metrics(module);
  define_tracing(module);
  nb::dict keywords;
  keywords["backtest"] = keywords_of<BacktestRequest>();
  keywords["backtest_signals"] = keywords_of<BacktestRequest>();
  keywords["evaluate"] = keywords_of<ExperimentRequest>();
  keywords["montecarlo"] = keywords_of<MonteCarloRequest>();
  keywords["optimize"] = keywords_of<OptimizeRequest>();
  keywords["read_candles"] = keywords_of<CandleSource>();
  keywords["sweep"] = keywords_of<SweepRequest>();
  keywords["walkforward"] = keywords_of<WalkForwardRequest>();
  module.attr("keywords") = keywords;
  module.attr("version") = LOCKSTEP_VERSION;

  nb::class_<Call>(module, "Call")
      .def(nb::init<const nb::dict&, const nb::list&, const nb::dict&, nb::callable>())
      .def("stop", &Call::stop);
  const auto optional = nb::arg().none();
  nb::class_<Backtester>(module, "Backtester")
      .def("params", base_params)
      .def("has_named_values",
           [](const Backtester& backtester, const std::string& name) {
             return has_named_values(param_named(backtester, name));
           })
      .def("value_of",
           [](const Backtester& backtester, const std::string& name, const std::string& text) {
             return value_of_text(param_named(backtester, name), text);
           })
      .def("evaluate", evaluate_batch, nb::arg(), nb::arg(), nb::arg(), nb::arg(), optional);
  nb::class_<Replay>(module, "Replay").def("curves", &Replay::curves).def("fan", &Replay::fan);
  nb::class_<Worker>(module, "Worker")
      .def(nb::init<const Call&, const nb::bytes&, const std::string&>())
      .def("evaluate", &Worker::evaluate)
      .def("has_gpu", &Worker::has_gpu)
      .def("stop", &Worker::stop);
  module.def("open_backtester", open_backtester);
  module.def("backtest", backtest_call);
  module.def("sweep", sweep_call, nb::arg(), optional);
  module.def("montecarlo", monte_carlo_call);
  module.def("optimize", optimize_call, nb::arg(), optional, optional);
  module.def("walkforward", walk_forward_call);
  module.def("read", read_call);
  module.def("pair_of_file",
             [](const nb::bytes& file) { return text_of(pair_of_file(file.c_str())); });
  module.def("trials_csv", [](const nb::bytes& file) {
    const TrialQuery query{.study = file.c_str()};
    std::ostringstream csv;
    without_gil([&] { export_trials(query, csv); });
    const Study study(query.study, Database::Access::read);
    return nb::make_tuple(text_of(csv.view()), named_values_json(study.params()));
  });
}

}  // namespace
}  // namespace lockstep

NB_MODULE(_native, module) { lockstep::define(module); }  // NOLINT: nanobind's macro
