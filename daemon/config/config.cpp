#include "daemon/config/config.hpp"

#include <algorithm>

#include "backtest/grid.hpp"
#include "backtest/inputs.hpp"
#include "backtest/modules/loader.hpp"
#include "backtest/names.hpp"
#include "daemon/config/section.hpp"
#include "daemon/settings.hpp"
#include "exchange/data/column_csv.hpp"
#include "exchange/data/line_reader.hpp"
#include "exchange/data/pair_file.hpp"
#include "exchange/pair.hpp"
#include "exchange/transport/tls.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

toml::table parse_file(const fs::path& file) {
  constexpr std::size_t largest_file = std::size_t{1} << 20U;
  LineReader reader(file);
  std::string text;
  while (const auto line = reader.next()) {
    text.append(*line).push_back('\n');
    if (text.size() > largest_file) {
      throw InputError("{}: is larger than 1 MiB; is this the right file?", file.string());
    }
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: {}; correct the TOML there (text needs straight quotes)",
                     file.string(), error.source().begin.line, error.description());
  }
}

fs::path path_of(const std::string& text, const fs::path& folder) {
  if (text.empty() || text.starts_with('~') || text.find('\0') != std::string::npos) {
    throw InputError("{} is not a usable path; write it out in full", excerpt(text));
  }
  return (folder / text).lexically_normal();
}

std::vector<std::string> pairs_of(const std::vector<std::string>& texts) {
  std::vector<std::string> pairs;
  pairs.reserve(texts.size());
  for (const std::string& text : texts) pairs.push_back(pair_of_text(text));
  check_pairs(pairs);
  return pairs;
}

void read_market(const Section& top, const fs::path& folder, Config& config) {
  const Section market =
      top.section("market", {"venue", "pairs", "pair_file", "timeframe", "warmup_candles",
                             "candle_deadline", "rest_url", "stream_url", "ca_file"});
  VenueConfig& venue = config.venue;
  venue = VenueConfig::named(default_venue);
  market.text("venue", [&](const auto& name) { venue = VenueConfig::named(name); });

  // With only one of them set, half of the data would come from the real venue unnoticed.
  if (market.has("rest_url")) market.require("stream_url", R"("ws://127.0.0.1:9080")");
  if (market.has("stream_url")) market.require("rest_url", R"("http://127.0.0.1:9080")");
  market.text("rest_url", [&](const auto& url) { venue.rest = Url::parse(url, "http"); });
  market.text("stream_url", [&](const auto& url) { venue.stream = Url::parse(url, "ws"); });
  market.text("ca_file", [&](const auto& path) {
    venue.ca_file = path_of(path, folder);
    client_tls(venue.ca_file);
  });

  if (!market.has("pair_file")) market.require("pairs", R"(["BTC/USDT"])");
  market.require("timeframe", R"("5m")");
  market.text("timeframe", [&](const auto& text) {
    venue.timeframe = duration_of(text);
    check_venue(venue);
  });
  market.texts("pairs", [&](const auto& texts) {
    venue.pairs = config.pairs = pairs_of(texts);
    check_venue(venue);
  });
  market.text("pair_file", [&](const auto& path) {
    if (market.has("pairs")) throw InputError("market.pairs says the same thing; keep one");
    venue.pairs = config.pairs = pairs_of(read_pair_file(path_of(path, folder)));
    check_venue(venue);
  });
  market.number(int_param("warmup_candles", 0, 0, 1'000'000),
                [&](double count) { config.warmup_candles = static_cast<std::size_t>(count); });
  market.text("candle_deadline",
              [&](const auto& text) { config.candle_deadline = duration_of(text); });
}

void read_pair_list(const Section& top, PairListRules& rules) {
  const Section list =
      top.section("pair_list", {"order", "top", "min_age", "volume_window", "refresh", "seed"});
  list.text("order", [&](const auto& name) { rules.order = from_name<PairOrder>(name); });
  list.number(top_range, [&](double count) { rules.top = static_cast<int>(count); });
  list.text("min_age", [&](const auto& text) { rules.min_age = duration_of(text); });
  list.text("volume_window", [&](const auto& text) { rules.volume_window = duration_of(text); });
  list.text("refresh", [&](const auto& text) { rules.refresh = duration_of(text); });
  list.number(seed_range, [&](double seed) { rules.seed = static_cast<std::uint64_t>(seed); });
}

void read_strategy(const Section& top, const fs::path& folder, Config& config) {
  StrategyChoice& choice = config.strategy;
  const Section strategy = top.section("strategy", {"name", "columns", "params"});
  strategy.require("name", R"("ema_cross")");
  strategy.text("name", [&](const auto& name) {
    choice = StrategyChoice::named(is_strategy_path(name) ? path_of(name, folder).string() : name);
    for (const char* pair : choice.module->other_pairs) pair_of_text(pair);
    config.venue.pairs = feed_pairs(config.pairs, *choice.module);
    check_venue(config.venue);
  });
  strategy.texts("columns", [&](const auto& paths) {
    for (const std::string& path : paths) config.column_files.push_back(path_of(path, folder));
  });
  strategy.check("columns", [&] {
    check_columns(*choice.module, config.pairs,
                  read_column_files(config.column_files, choice.module->columns));
  });

  std::vector<std::string> known;
  for (const Param& param : choice.module->params) known.emplace_back(param.name);
  const Section params = strategy.section("params", known);
  for (const Param& param : choice.module->params) {
    params.number(param, [&](double value) { choice.set(param.name, value); });
  }
}

void read_account(const Section& top, Terms& terms) {
  std::vector<std::string> known{"spread", "estimate_spread", "long_only"};
  for (const TermSetting& setting : term_settings()) known.emplace_back(setting.range.name);
  const Section account = top.section("account", known);
  for (const TermSetting& setting : term_settings()) {
    account.number(setting.range, [&](double value) { setting.apply(terms, value); });
  }
  account.number(spread_range, [&](double spread) { terms.spread = spread; });
  account.toggle("estimate_spread", [&](bool on) { terms.estimate_spread = on; });
  account.toggle("long_only", [&](bool on) { terms.long_only = on; });
  account.check("stake", [&] { check_terms(terms); });
}

void read_evaluation(const Section& top, EvaluationConfig& config) {
  const Section evaluation = top.section("evaluation", {"every", "window", "backend", "threads"});
  evaluation.text("every", [&](const auto& text) { config.every = duration_of(text); });
  evaluation.text("window", [&](const auto& text) { config.window = duration_of(text); });
  evaluation.text("backend", [&](const auto& name) {
    config.compute.backend = from_name<BackendRequest>(name);
  });
  evaluation.number(threads_range,
                    [&](double count) { config.compute.threads = static_cast<int>(count); });
}

}  // namespace

Backend evaluation_backend(const Config& config) {
  return choose_backend(*config.strategy.module, config.evaluation.compute,
                        neighbourhood(config.strategy).size(),
                        config.pairs.size() * (config.evaluation.window / config.venue.timeframe));
}

Config load_config(const fs::path& file) {
  const toml::table document = parse_file(file);
  const Section top(file.string(), "", document,
                    {"mode", "state", "market", "pair_list", "strategy", "account", "paper",
                     "evaluation", "api", "log"});
  const fs::path folder = file.parent_path();

  Config config{.state = folder / "state"};
  top.text("mode", [](const auto& mode) {
    if (mode != "paper") {
      throw InputError(R"({} is not available; this version trades with mode = "paper" only)",
                       excerpt(mode));
    }
  });
  top.text("state", [&](const auto& path) { config.state = path_of(path, folder); });
  read_market(top, folder, config);
  read_pair_list(top, config.pair_list);
  read_strategy(top, folder, config);
  read_account(top, config.terms);
  read_evaluation(top, config.evaluation);
  top.section("paper", {"fills"}).text("fills", [&](const auto& name) {
    config.fills = from_name<PaperFills>(name);
  });
  top.section("api", {"listen"}).text("listen", [&](const auto& address) {
    config.listen = Address::parse(address);
  });
  top.section("log", {"level"}).text("level", [&](const auto& name) {
    config.log_level = from_name<LogLevel>(name);
  });
  return config;
}

}  // namespace lockstep
