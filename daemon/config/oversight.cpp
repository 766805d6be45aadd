#include "daemon/config/oversight.hpp"

#include <algorithm>

#include "backtest/names.hpp"
#include "daemon/config/path.hpp"
#include "daemon/config/secret_source.hpp"
#include "exchange/transport/tls.hpp"

namespace lockstep {
namespace {

void read_length(const Section& section, const char* key, Millis& length) {
  section.text(key, [&](const auto& text) { length = duration_of(text); });
}

void read_real(const Section& section, const char* key, double least, double most, double& value) {
  section.number(float_param(key, least, least, most), [&](double given) { value = given; });
}

void read_guards(const Section& top, GuardConfig& guards) {
  const Section guard = top.section("guard", {"mismatch", "gap", "max_gap", "drawdown", "band"});
  const auto read_action = [&](const char* key, GuardAction& action) {
    guard.text(key, [&](const auto& name) { action = from_name<GuardAction>(name); });
  };
  read_action("mismatch", guards.mismatch);
  read_action("gap", guards.gap);
  read_action("drawdown", guards.drawdown);
  read_real(guard, "max_gap", 0.0001, 0.99, guards.max_gap);
  read_real(guard, "band", 0.5, 1, guards.band);
}

void read_feedback(const Section& top, Feedback& feedback) {
  const Section section = top.section("feedback", {"window", "drop_below", "losing_weight"});
  if (section.has("drop_below") || section.has("losing_weight"))
    section.require("window", R"("30d")");
  read_length(section, "window", feedback.window);
  read_real(section, "drop_below", -0.99, 0.99, feedback.drop_below);
  read_real(section, "losing_weight", 0, 1, feedback.losing_weight);
}

}  // namespace

void read_evaluation(const Section& top, EvaluationConfig& config) {
  const Section evaluation =
      top.section("evaluation", {"every", "window", "backend", "threads", "budget", "calibrate"});
  read_length(evaluation, "every", config.every);
  read_length(evaluation, "window", config.window);
  evaluation.text("backend", [&](const auto& name) {
    config.compute.backend = from_name<BackendRequest>(name);
  });
  evaluation.number(threads_range,
                    [&](double count) { config.compute.threads = static_cast<int>(count); });
  read_real(evaluation, "budget", 0.001, 1, config.budget);
  evaluation.toggle("calibrate", [&](bool on) { config.calibrate = on; });
  read_guards(top, config.guards);
}

FieldConfig read_field(const Section& top, const StrategyChoice& strategy) {
  FieldConfig config;
  const Section field = top.section("field", {"sets", "memory_mib", "budget", "period",
                                              "min_trades", "seed", "space", "constraints"});
  field.number(int_param("sets", 0, 0, most_field_sets), [&](double count) {
    if (count == 1) throw InputError("one set is no field; give 2 or more, or 0 for none");
    config.sets = static_cast<std::size_t>(count);
  });
  field.number(int_param("memory_mib", 1, 1, 1'000'000),
               [&](double mebibytes) { config.memory = static_cast<std::size_t>(mebibytes); });
  read_real(field, "budget", 0.001, 1, config.budget);
  field.text("period", [&](const auto& text) {
    config.period = duration_of(text);
    if (config.period < millis_per_day) {
      throw InputError(R"({} is less than a day, and m is minutes; write months like "180d")",
                       excerpt(text));
    }
  });
  field.number(int_param("min_trades", 1, 1, 1'000'000),
               [&](double count) { config.min_trades = count; });
  field.number(seed_range, [&](double seed) { config.seed = static_cast<std::uint64_t>(seed); });
  field.texts("space", [&](const auto& ranges) {
    config.space = ranges;
    Space(strategy, ranges);
  });
  field.texts("constraints", [&](const auto& texts) {
    for (const std::string& text : texts) {
      if (!Formula(text, strategy.module->params).reads_metrics()) continue;
      throw InputError(
          "{} reads a result, and the sets are drawn before there is any; use only "
          "parameters",
          excerpt(text));
    }
    config.constraints = texts;
  });
  return config;
}

Policy read_policy(const Section& top, const StrategyChoice& strategy) {
  Policy policy;
  const Section adapt =
      top.section("adapt", {"mode", "every", "train", "probation", "lag", "trials", "space",
                            "search", "constraints", "min_trades", "margin", "seed"});
  adapt.text("mode", [&](const auto& name) { policy.mode = from_name<AdaptMode>(name); });
  read_length(adapt, "every", policy.every);
  read_length(adapt, "train", policy.train);
  read_length(adapt, "probation", policy.probation);
  read_length(adapt, "lag", policy.lag);
  adapt.check(adapt.has("lag") ? "lag" : "every", [&] {
    if (policy.lag < policy.every) return;
    throw InputError("the lag, {}, must be shorter than the time between rounds, {}",
                     format_duration(policy.lag), format_duration(policy.every));
  });
  adapt.number(int_param("trials", 1, 1, 10'000'000),
               [&](double count) { policy.trials = static_cast<std::size_t>(count); });
  adapt.number(int_param("min_trades", 0, 0, 1'000'000),
               [&](double count) { policy.min_trades = count; });
  read_real(adapt, "margin", 0, 0.99, policy.margin);
  adapt.number(seed_range, [&](double seed) { policy.seed = static_cast<std::uint64_t>(seed); });
  // Each setting is tried as it is read, so that the right key is blamed.
  const auto check = [&] {
    if (!policy.ranges(strategy).empty()) policy.plan(strategy);
  };
  adapt.texts("space", [&](const auto& ranges) {
    policy.space = ranges;
    Space(strategy, ranges);
  });
  adapt.text("search", [&](const auto& text) {
    policy.search = text;
    check();
  });
  adapt.texts("constraints", [&](const auto& texts) {
    for (const std::string& text : texts) Formula(text, strategy.module->params).text();
    policy.constraints = texts;
  });
  read_feedback(top, policy.feedback);
  return policy;
}

AlertConfig read_alerts(const Section& top, const std::filesystem::path& folder) {
  using Kind = Channel::Kind;
  AlertConfig config;
  const Section alerts =
      top.section("alerts", {"webhook", "slack", "discord", "telegram_token", "telegram_chat",
                             "telegram_url", "topics", "name", "ca_file"});
  for (const Kind kind : {Kind::webhook, Kind::slack, Kind::discord}) {
    alerts.text(name_of(kind), [&](const auto& source) {
      config.channels.push_back(Channel::at(kind, read_secret(source, folder)));
    });
  }
  if (alerts.has("telegram_chat")) alerts.require("telegram_token", R"("file:telegram.token")");
  if (alerts.has("telegram_token")) alerts.require("telegram_chat", R"("123456789")");
  std::string server = "https://api.telegram.org";
  alerts.text("telegram_url", [&](const auto& url) {
    Url::parse(url, "http");
    server = url.substr(0, url.find_last_not_of('/') + 1);
  });
  alerts.text("telegram_token", [&](const auto& source) {
    const Secret token = read_secret(source, folder);
    check_bare_word(token);
    config.channels.push_back(
        Channel::at(Kind::telegram, Secret(server + "/bot" + token.reveal() + "/sendMessage")));
  });
  alerts.text("telegram_chat", [&](const auto& chat) { config.channels.back().chat = chat; });
  alerts.texts("topics", [&](const auto& names) {
    config.topics.clear();
    for (const std::string& name : names) config.topics.insert(from_name<Topic>(name));
  });
  alerts.text("name", [&](const auto& name) {
    if (name.empty() || name.size() > 60) throw InputError("must have 1 to 60 characters");
    config.name = name;
  });
  alerts.text("ca_file", [&](const auto& path) {
    config.ca_file = path_of(path, folder);
    client_tls(config.ca_file);
  });
  return config;
}

}  // namespace lockstep
