// lockstep._native. Settings come as the program's own flags, so that both mean the same by them.
#include <sstream>

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "backtest/report/csv.hpp"
#include "backtest/report/output.hpp"
#include "backtest/run/remote_job.hpp"
#include "bridge.hpp"
#include "cli/backtest.hpp"
#include "cli/data.hpp"
#include "cli/montecarlo.hpp"
#include "cli/optimize.hpp"
#include "cli/study.hpp"
#include "cli/sweep.hpp"
#include "data/files/file_name.hpp"
#include "signals.hpp"

namespace lockstep {
namespace {

/// One call's settings and frames, and the way to stop it from another thread.
struct Call {
  Call(std::string function, const nb::list& arguments, const nb::dict& tables)
      : name(std::move(function)) {
    for (const nb::handle word : arguments) {
      const auto bytes = nb::cast<nb::bytes>(word);
      words.emplace_back(bytes.c_str(), bytes.size());
    }
    for (const auto [pair, table] : tables)
      frames.push_back({nb::cast<std::string>(pair), table_of(table)});
  }

  void parse(const std::function<void(Command&)>& declare) const {
    std::vector<const char*> pointers(words.size());
    std::ranges::transform(words, pointers.begin(), &std::string::c_str);
    run_command(name, pointers, [&](Command& command) {
      declare(command);
      command.run([] {});
    });
  }

  template <class Flags, class... More>
  void parse_into(Flags& flags, SourceFlags& source, const More&... more) {
    source.frames = std::move(frames);
    source.request.on_progress = [token = stop.get_token()](double /*share*/) {
      if (token.stop_requested()) throw Cancelled();
    };
    parse([&](Command& command) { flags.declare(command, more...); });
  }

  std::string name;
  std::vector<std::string> words;
  std::vector<Frame> frames;
  std::stop_source stop;
};

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release free;
  return work();
}

nb::tuple texts_of(const Printout& printout) {
  return nb::make_tuple(to_text(printout.json), text_of(printout.text));
}

/// `signals` has, for each pair, each of the strategy's columns by the row of its frame.
void obey_signals(BacktestFlags& flags, const std::vector<std::vector<double>>& signals) {
  const NameList names = signals_strategy().columns;
  auto values = signals.begin();
  for (const CandleRun& run : *flags.data.in_memory) {
    if (!run.is_row_for_row) {
      throw InputError(
          "{}: signals go by row, and its rows are out of order, repeated, empty or resampled; "
          "make the "
          "signals from what read_candles() gives",
          run.pair);
    }
    for (const char* name : names) {
      ColumnSeries& column =
          flags.market.given_columns.emplace_back(ColumnSeries{name, upper_case(run.pair)});
      for (std::size_t row = 0; row < run.candles.size(); ++row) {
        const Millis time = run.candles[row].time;
        column.values.push_back({time, values->at(row)});
        // Or it would be obeyed again in a gap that is filled.
        const Millis close = time + run.timeframe;
        if (row + 1 < run.candles.size() && run.candles[row + 1].time > close)
          column.values.push_back({close, 0});
      }
      ++values;
    }
  }
}

nb::tuple backtest_call(Call& call, const nb::list& signal_arrays) {
  std::vector<std::vector<double>> signals;
  for (const nb::handle array : signal_arrays) signals.push_back(values_in<double>(array));
  std::ostringstream trades;
  std::vector<Millis> times;
  std::vector<double> equity;
  const Printout printout = without_gil([&] {
    BacktestFlags flags;
    if (!signals.empty()) flags.trading.strategy = StrategyChoice::of(signals_strategy());
    call.parse_into(flags, flags.data);
    if (!signals.empty()) obey_signals(flags, signals);
    return run_backtest(flags, flags.outputs, [&](const Analysis& analysis) {
      write_trades_csv(trades, analysis);
      equity = analysis.curves.equity;
      times.reserve(equity.size());
      for (std::size_t row = 0; row < equity.size(); ++row) times.push_back(analysis.time(row));
    });
  });
  return nb::make_tuple(texts_of(printout), text_of(trades.view()), bytes_of(times),
                        bytes_of(equity));
}

nb::tuple swept(const SweepOutcome& outcome) {
  return nb::make_tuple(texts_of(outcome.printout), bytes_of(outcome.sets.values),
                        bytes_of(outcome.metrics));
}

nb::tuple sweep_call(Call& call, nb::handle cluster) {
  const SweepHooks hooks{call.stop.get_token(), remote_evaluator_of(cluster)};
  return swept(without_gil([&] {
    SweepFlags flags;
    call.parse_into(flags, flags.data);
    return run_sweep(flags, flags.plan, flags.out, hooks);
  }));
}

nb::tuple monte_carlo_call(Call& call) {
  std::vector<Metrics> paths;
  const Printout printout = without_gil([&] {
    MonteCarloFlags flags;
    call.parse_into(flags, flags.data);
    return run_monte_carlo(flags, call.stop.get_token(), &paths);
  });
  return nb::make_tuple(texts_of(printout), bytes_of(paths));
}

nb::tuple optimize_call(Call& call, nb::handle bridge, nb::handle cluster) {
  const std::shared_ptr<Proposer> proposer = proposer_of(bridge);
  const RemoteEvaluator remote = remote_evaluator_of(cluster);
  return texts_of(without_gil([&] {
    OptimizeFlags flags;
    flags.search.proposer = proposer.get();
    call.parse_into(flags, flags.data);
    return run_optimize(flags, [&] { return call.stop.get_token(); }, remote);
  }));
}

nb::list read_call(Call& call) {
  const std::vector<CandleRun> runs = without_gil([&] {
    CandleFlags flags;
    call.parse_into(flags, flags, which_source_help);
    std::vector<Note> notes;
    std::vector<CandleRun> loaded = flags.load(notes);
    log_warnings(notes);
    return loaded;
  });
  nb::list all;
  for (const CandleRun& run : runs)
    all.append(
        nb::make_tuple(text_of(run.pair), format_duration(run.timeframe), bytes_of(run.candles)));
  return all;
}

/// Candles that stay loaded from batch to batch.
class Bench {
 public:
  explicit Bench(Call& call) {
    const nb::gil_scoped_release free;
    call.parse_into(flags_, flags_.data);
    experiment_.emplace(flags_);
    flags_.data.in_memory.reset();
  }

  /// `values` is [set][name].
  nb::tuple evaluate(const Call& call, const std::vector<std::string>& names, std::size_t count,
                     nb::handle values, nb::handle cluster) const {
    const SweepHooks hooks{call.stop.get_token(), remote_evaluator_of(cluster)};
    const std::vector<double> given = values_in<double>(values);
    return swept(without_gil([&] {
      SweepPlan plan;
      call.parse([&](Command& command) { plan.declare_objective(command); });
      const StrategyChoice& base = flags_.trading.strategy;
      for (const std::string& name : names) plan.axes.push_back({param_index(*base.module, name)});
      ParamSets sets{.params = base.params.size(), .empty_sets = count};
      for (std::size_t set = 0; set < count; ++set) {
        sets.add(base.params);
        for (std::size_t place = 0; place < names.size(); ++place) {
          const double value = given.at(set * names.size() + place);
          const std::size_t param = plan.axes[place].param;
          check_param(base.module->params[param], value);
          sets.values[set * sets.params + param] = value;
        }
      }
      return sweep_sets(*experiment_, flags_.trading, plan, std::move(sets), hooks);
    }));
  }

  std::string params() const {
    return to_text(params_json(*flags_.trading.strategy.module, flags_.trading.strategy.params));
  }

 private:
  ExperimentFlags flags_;
  std::optional<Experiment> experiment_;
};

/// What a Dask worker keeps.
class Worker {
 public:
  Worker(const Call& call, const nb::bytes& remote_job, const std::string& strategy) {
    const std::string_view bytes(remote_job.c_str(), remote_job.size());
    const nb::gil_scoped_release free;
    call.parse([&](Command& command) { declare_compute(command, context_.compute); });
    // It lives through many chunks, so starting a GPU is always worth its while.
    context_.compute.least_gpu_work = 0;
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
    return context_.backend_for(most_sets, 1).gpu.has_value();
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
    const nb::module_ calls = nb::module_::import_("lockstep._calls");
    PyErr_SetObject(calls.attr("InputError").ptr(),
                    calls.attr("in_python_words")(text_of(error.what())).ptr());
  }
}

void define(nb::module_& module) {
  log_to_python();
  use_pyarrow();
  nb::register_exception_translator(translate);
  nb::list metrics;
  for (const MetricField& field : metric_fields) metrics.append(text_of(field.name));
  module.attr("metric_names") = metrics;
  module.attr("version") = LOCKSTEP_VERSION;

  nb::class_<Call>(module, "Call")
      .def(nb::init<std::string, const nb::list&, const nb::dict&>())
      .def("stop", [](Call& call) { call.stop.request_stop(); });
  const auto optional = nb::arg().none();
  nb::class_<Bench>(module, "Bench")
      .def(nb::init<Call&>())
      .def("params", &Bench::params)
      .def("evaluate", &Bench::evaluate, nb::arg(), nb::arg(), nb::arg(), nb::arg(), optional);
  nb::class_<Worker>(module, "Worker")
      .def(nb::init<const Call&, const nb::bytes&, const std::string&>())
      .def("evaluate", &Worker::evaluate)
      .def("has_gpu", &Worker::has_gpu)
      .def("stop", &Worker::stop);
  module.def("backtest", backtest_call);
  module.def("sweep", sweep_call, nb::arg(), optional);
  module.def("montecarlo", monte_carlo_call);
  module.def("optimize", optimize_call, nb::arg(), optional, optional);
  module.def("read", read_call);
  module.def("pair_of_file",
             [](const nb::bytes& file) { return text_of(pair_of_file(file.c_str())); });
  module.def("trials_csv", [](const nb::bytes& file) {
    const std::filesystem::path study = file.c_str();
    std::ostringstream csv;
    without_gil([&] { write_trials_csv(csv, study); });
    return text_of(csv.view());
  });
}

}  // namespace
}  // namespace lockstep

NB_MODULE(_native, module) { lockstep::define(module); }  // NOLINT: nanobind's macro
