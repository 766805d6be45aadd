// `lockstep sweep`, which backtests every set of a grid, or of a daemon's standing field.
#include <algorithm>

#include "backtest/api.hpp"
#include "backtest/api/options.hpp"
#include "backtest/report/output.hpp"
#include "backtest/report/text.hpp"
#include "base/json.hpp"
#include "base/option_name.hpp"
#include "base/system/output_file.hpp"
#include "base/system/progress_bar.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/config_flag.hpp"
#include "daemon/field/recipe.hpp"
#include "daemon/journal/schema.hpp"

namespace lockstep {
namespace {

void refuse_flags_beside_field(const Command& command) {
  constexpr std::array<std::string_view, 7> allowed{"field",   "to",  "backend", "simd",
                                                    "threads", "out", "json"};
  for (const std::string& name : command.given()) {
    if (std::ranges::count(allowed, name) > 0) continue;
    throw InputError("the sets, the account and the candles come from the daemon; leave out {}",
                     flag_of(name));
  }
}

std::string describe_field_sweep(const Json& result) {
  const auto set = [&](const char* key) {
    return fmt::format("{:+.2f}% with {}",
                       100 * figure_in(result.at(key).at("metrics").at("total_return")),
                       describe_params(result.at(key).at("params")));
  };
  const auto text = [&](const char* key) { return result.at(key).get<std::string>(); };
  return describe_facts(std::vector<Fact>{
      {"Strategy", text("strategy")},
      {"Data", fmt::format("{} from {} through {}",
                           join(result.at("pairs").get<std::vector<std::string>>()), text("since"),
                           text("through"))},
      {"Back end", describe_backend(result.at("backend"))},
      {"Rank", fmt::format("{} of {}", to_text(result.at("rank")), to_text(result.at("sets")))},
      {"Live", set("live")},
      {"Best", set("best")},
      {"Digest", text("digest")}});
}

void sweep_field(const Command& command, const std::filesystem::path& state,
                 const SweepRequest& request) {
  check_output(request.out, std::vector{journal_file(state), field_file(state)});
  const FieldSweep field = FieldSweep::read(state, request.data.to.value_or(end_of_time));
  const StrategyModule& strategy = *field.settings.strategy.module;
  const SweepResult swept = [&] {
    ProgressBar bar(fmt::format("sweeping {} sets", field.sets.size()));
    const auto show = [&](std::size_t done) {
      bar.show(static_cast<double>(done) / static_cast<double>(field.sets.size()));
    };
    return sweep(strategy, field.sets, field.job(), request.trading.compute,
                 *request.ranking.objective, {.on_progress = show});
  }();
  write_output(request.out, [&](std::ostream& out) {
    write_sweep_csv(out, strategy, field.sets, swept.metrics);
  });
  Json result{{"strategy", strategy.name},
              {"pairs", field.settings.pairs},
              {"since", format_time(field.since)},
              {"through", format_time(field.market.time(field.market.rows() - 1))},
              {"backend", backend_json(swept.backend)},
              {"seconds", swept.seconds}};
  result.update(field_ranking(strategy, field.sets, swept));
  command.print(result, describe_field_sweep(result));
}

}  // namespace

void declare_sweep(Command& command) {
  auto& request = command.keep<SweepRequest>();
  auto& state = command.keep<std::filesystem::path>();
  // This comes first, so that a flag which it rules out is refused before its value is judged.
  command.text("field", "DIR",
               "In place of --grid: sweep the standing field of the daemon with this state folder",
               [&](const std::string& folder) {
                 state = folder;
                 if (!state.empty()) refuse_flags_beside_field(command);
               });
  const auto take_config = add_config_flag(command, request);
  add_options(command, request, false);
  command.add_json_flag();
  command.run([&, take_config] {
    if (!state.empty()) {
      sweep_field(command, state, request);
      return;
    }
    if (request.axes.empty()) throw InputError("--grid is required; see --help");
    take_config();
    const RunReport report = run_sweep(request).report;
    command.print(report.json, report.text);
  });
}

}  // namespace lockstep
