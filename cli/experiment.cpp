#include "cli/experiment.hpp"

#include <algorithm>
#include <iostream>

#include <spdlog/spdlog.h>

#include "backtest/compiler/loader.hpp"
#include "backtest/market/inputs.hpp"
#include "backtest/market/screen.hpp"
#include "backtest/market/sides.hpp"
#include "backtest/report/output.hpp"
#include "backtest/run/warnings.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "data/conversion.hpp"

namespace lockstep {

namespace {

void find_sides(ExperimentFlags& flags) {
  if (flags.bid_files.empty() != flags.ask_files.empty())
    throw InputError("--bid and --ask go together; give both");
  if (!flags.bid_files.empty() && (flags.mid_only || !flags.detail_files.empty())) {
    throw InputError("--bid and --ask cannot stand beside --mid-only or --detail; keep one way");
  }
  if (!flags.data.is_from_store || !flags.bid_files.empty() || flags.mid_only ||
      !flags.detail_files.empty())
    return;
  for (const std::filesystem::path& file : flags.data.files) {
    if (!exists(file_of_side(file, "bid")) || !exists(file_of_side(file, "ask"))) continue;
    flags.bid_files.push_back(file_of_side(file, "bid"));
    flags.ask_files.push_back(file_of_side(file, "ask"));
  }
}

}  // namespace

void ExperimentFlags::declare(Command& command, bool needs_data) {
  data.declare(command, "the store's candles of --pairs");
  trading.declare(command);
  market.declare(command, data);
  command.text({.name = "--detail",
                .value = "FILE",
                .help = "Finer candles of the same pairs, to tell what came first in a candle",
                .repeatable = true},
               [this](const auto& file) { detail_files.emplace_back(file); });
  command.text({.name = "--bid",
                .value = "FILE",
                .help = "Bid candles of the same pairs, on which sales fill (default: the store's, "
                        "if it has any)",
                .repeatable = true},
               [this](const auto& file) { bid_files.emplace_back(file); });
  command.text(
      {.name = "--ask", .value = "FILE", .help = "The same for purchases", .repeatable = true},
      [this](const auto& file) { ask_files.emplace_back(file); });
  command.toggle("--mid-only", "Leave the store's bid and ask candles unused", mid_only);
  command.before_run([this, needs_data] {
    market.adjust(trading.terms);
    market.settle(data, *trading.strategy.module);
    if (needs_data && !data.is_given())
      throw InputError("--data is required, or else --pairs for candles of the store");
    detail_files = expand_folders(detail_files, {market.pairs}, data.notes);
    find_sides(*this);
  });
}

std::vector<std::filesystem::path> ExperimentFlags::files() const {
  std::vector<std::filesystem::path> all = market.files(data);
  for (const auto* more : {&detail_files, &bid_files, &ask_files})
    all.insert(all.end(), more->begin(), more->end());
  std::ranges::copy(trading.files(), std::back_inserter(all));
  return all;
}

void Printout::print(bool as_json) const {
  std::cout << (as_json ? to_text(json, 2) + '\n' : text);
}

Experiment::Experiment(const ExperimentFlags& flags)
    : Experiment(flags, flags.market.load(flags.data, *flags.trading.strategy.module)) {}

Experiment::Experiment(const ExperimentFlags& flags, Inputs inputs)
    : trading_(flags.trading),
      pair_list_(inputs.pair_list),
      market_(std::move(inputs.traded.series), inputs.traded.timeframe),
      first_row_(market_.row_from(flags.data.from.value_or(0))),
      has_from_(flags.data.from.has_value()),
      fill_gaps_(flags.data.fill_gaps),
      currency_(flags.market.currency),
      warnings_(std::move(inputs.traded.warnings)) {
  check_terms(trading_.terms);
  market_.extras.others = align_others(market_, inputs.others);
  market_.extras.columns =
      align_columns(market_, trading_.strategy.module->columns, inputs.columns);
  market_.extras.rates = Conversion(market_.pairs(), currency_).follow(market_, inputs.rates);
  if (!flags.bid_files.empty()) blaming("--bid and --ask", [&] { load_sides(flags); });
  screen_pairs();
  if (!flags.detail_files.empty())
    blaming("--detail",
            [&] { load_details(flags.data.load_beside(flags.detail_files, inputs.traded)); });
  for (std::string& text : warnings_of(market_, job())) warn(std::move(text));
}

void Experiment::warn(std::string text) {
  spdlog::warn("{}", text);
  warnings_.push_back(std::move(text));
}

void Experiment::warn_of(const BacktestResult& result, const Job& job, Json& json) const {
  for (const std::string& text : warnings_of(result, market_, job, fill_gaps_)) {
    spdlog::warn("{}", text);
    json["warnings"].push_back(text);
  }
}

void Experiment::warn_of(std::span<const double> params, const Job& job, Json& json) const {
  const StrategyChoice best{trading_.strategy.module, {params.begin(), params.end()}};
  warn_of(backtest(best, job, {.backend = BackendRequest::scalar}), job, json);
}

void Experiment::screen_pairs() {
  Screen screen(pair_list_, trading_.terms, market_.pairs(), market_.timeframe());
  market_.extras.outlooks = screen.follow(market_);
  if (market_.time(first_row_) - market_.time(0) < screen.warmup()) {
    warn(fmt::format(
        "the pair list or the spread has its full history only from {}; give that as --from",
        format_time(market_.time(0) + screen.warmup())));
  }
}

void Experiment::load_details(const Dataset& finer) {
  detail_timeframe_ = finer.timeframe;
  std::ranges::copy(finer.warnings, std::back_inserter(warnings_));
  if (finer.timeframe >= market_.timeframe() || market_.timeframe() % finer.timeframe != 0) {
    throw InputError("{} candles do not divide those of --data, which are {}; give finer ones",
                     format_duration(finer.timeframe), format_duration(market_.timeframe()));
  }
  for (const Series& series : finer.series) {
    if (std::ranges::count(market_.pairs(), series.pair) > 0) continue;
    throw InputError("{} is not traded; name the file after one of {}", series.pair,
                     join(market_.pairs()));
  }
  without_detail_ = attach_details(market_, finer.series);
  if (without_detail_ > 0) {
    warn(fmt::format(
        "--detail: {} candles have no finer ones with the same high and low, and take the worse "
        "outcome",
        without_detail_));
  }
}

void Experiment::load_sides(const ExperimentFlags& flags) {
  const auto load = [&](const std::vector<std::filesystem::path>& files) {
    Dataset side = load_dataset(
        files, {.wanted = {.timeframe = market_.timeframe()}, .rules = flags.data.request.rules});
    std::ranges::move(side.warnings, std::back_inserter(warnings_));
    for (Series& series : side.series) {
      // A store grows, and the mean spread must not move with it.
      std::erase_if(series.candles, [&](const Candle& candle) {
        return candle.time < market_.time(0) || candle.time > market_.time(market_.rows() - 1);
      });
      if (std::ranges::count(market_.pairs(), series.pair) > 0) continue;
      throw InputError("{} is not traded; name the file after one of {}", series.pair,
                       join(market_.pairs()));
    }
    return std::move(side.series);
  };
  const std::vector<Series> bids = load(flags.bid_files);
  const std::vector<Series> asks = load(flags.ask_files);
  const double measured = mean_spread(bids, asks);
  double& spread = trading_.terms.spread;
  if (spread == 0) spread = measured;
  without_sides_ = attach_sides(market_, bids, asks, spread);
  if (without_sides_ > 0) {
    warn(fmt::format("{} candles lack a bid or an ask, and take a spread of {:.3g}", without_sides_,
                     spread));
  }
}

std::string Experiment::describe_prices() const {
  std::string text =
      market_.extras.sides.empty()
          ? "one candle serves both sides"
          : fmt::format(
                "sales fill on bid candles and purchases on ask candles; {} candles lack them",
                without_sides_);
  if (!currency_.empty()) text += "; money is in " + currency_;
  return text;
}

void Experiment::check_warmup(std::size_t needed) const {
  warmup_warnings_.clear();
  for (std::size_t pair = 0; pair < market_.pairs().size(); ++pair) {
    std::size_t earlier = 0;
    std::size_t all = 0;
    for (std::size_t row = 0; row < market_.rows() && all <= needed; ++row) {
      if (!exists(market_.row(row)[pair])) continue;
      ++all;
      if (row < first_row_) ++earlier;
    }
    if (all <= needed) {
      warmup_warnings_.push_back(
          fmt::format("{} has {} candles, and the strategy needs {} to warm up",
                      market_.pairs()[pair], all, needed));
    } else if (has_from_ && earlier < needed) {
      warmup_warnings_.push_back(
          fmt::format("{} has {} candles before --from, and the strategy needs {} to warm up",
                      market_.pairs()[pair], earlier, needed));
    }
  }
  for (const std::string& text : warmup_warnings_) spdlog::warn("{}", text);
}

Json Experiment::json(const Backend& backend) const {
  Json warnings = warnings_;
  for (const std::string& text : warmup_warnings_) warnings.push_back(text);
  return {{"strategy", trading_.strategy.module->name},
          {"pairs", market_.pairs()},
          {"timeframe", format_duration(market_.timeframe())},
          {"first", format_time(market_.time(first_row_))},
          {"last", format_time(market_.time(market_.rows() - 1))},
          {"candles", traded_candles(job())},
          {"detail", detail_timeframe_ > 0 ? Json(format_duration(detail_timeframe_)) : Json()},
          {"fill_gaps", fill_gaps_},
          {"bid_and_ask", !market_.extras.sides.empty()},
          {"currency", text_or_null(currency_)},
          {"instrument", instrument_json(market_.instruments().front())},
          {"pair_list", pair_list_json(pair_list_)},
          {"terms", terms_json(trading_.terms)},
          {"backend", backend_json(backend)},
          {"lookahead_checked", !reads_columns()},
          {"warnings", std::move(warnings)}};
}

std::string Experiment::describe_detail() const {
  if (detail_timeframe_ == 0) return "none: where a candle reaches both, the stop beats the target";
  return fmt::format(
      "{} candles tell what came first; {} candles lack them and take the worse outcome",
      format_duration(detail_timeframe_), without_detail_);
}

std::vector<Fact> Experiment::facts(const Backend& backend, const Json& params) const {
  std::vector<Fact> facts{
      {"Strategy", fmt::format("{} {}", trading_.strategy.module->name, describe_params(params))},
      {"Data", fmt::format("{} {}: {} candles from {} to {}", join(market_.pairs()),
                           format_duration(market_.timeframe()), traded_candles(job()),
                           format_time(market_.time(first_row_)),
                           format_time(market_.time(market_.rows() - 1)))},
      {"Gaps", fill_gaps_ ? "filled with flat candles" : "kept: orders wait for the next candle"},
      {"Pairs", describe_pair_list(pair_list_)},
      {"Terms", describe_terms(trading_.terms)},
      {"Steps", describe_instrument(market_.instruments().front())},
      {"Fills",
       "at the next open; stops slip and gap; limits and targets must be passed, not touched"},
      {"Prices", describe_prices()},
      {"Detail", describe_detail()},
      {"Back end", describe_backend(backend_json(backend))}};
  if (reads_columns()) {
    facts.push_back({"Lookahead",
                     "UNCHECKED: its signals or columns were made outside the engine, and may know "
                     "the future"});
  }
  return facts;
}

}  // namespace lockstep
