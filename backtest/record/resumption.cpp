#include "backtest/record/resumption.hpp"

#include <algorithm>

#include "backtest/record/manifest.hpp"
#include "backtest/record/recorded.hpp"
#include "backtest/report/output.hpp"
#include "backtest/validation/statistics/statistics.hpp"
#include "base/option_name.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

bool is_file_record(const Json& json) { return json.contains("path") && json.contains("hash"); }

std::string file_name(const Json& record) {
  return fs::path(record.at("path").get<std::string>()).filename();
}

/// A file may move but not be renamed, since its name says which pair it holds.
void compare_files(const std::string& name, const Json& stored, const Json& now,
                   std::vector<std::string>& found) {
  if (file_name(stored) != file_name(now)) {
    found.push_back(fmt::format("{} was {}, and is {}", name, file_name(stored), file_name(now)));
  } else if (stored.value("span", Json()) == now.value("span", Json()) &&
             stored.at("hash") != now.at("hash")) {
    found.push_back(fmt::format("{} {} has changed", name, file_name(now)));
  }
}

/// A manifest's format changes only with the use of one of these options.
std::string describe_format_change() {
  std::vector<std::string> names{"layout"_option, "times"_option, "widen_range"_option,
                                 "adjusted"_option, "session"_option};
  for (const AccountOption& option : account_options()) {
    if (option.stored == AccountOption::Stored::when_changed)
      names.push_back(spell_option(option.name()));
  }
  const std::string last = names.back();
  names.pop_back();
  return fmt::format("{} or {} differs", join(names), last);
}

void find_differences(const std::string& name, const Json& stored, const Json& now,
                      std::vector<std::string>& found) {
  if (is_file_record(stored) && is_file_record(now)) {
    compare_files(name, stored, now, found);
  } else if (stored.is_array() && !stored.empty() && is_file_record(stored.front())) {
    if (stored.size() != now.size())
      found.push_back(fmt::format("the number of files of {} was {}, and is {}", name,
                                  stored.size(), now.size()));
    for (std::size_t at = 0; stored.size() == now.size() && at < now.size(); ++at)
      find_differences(name, stored[at], now[at], found);
  } else if (stored.is_object() && now.is_object()) {
    for (const auto& [key, value] : stored.get_ref<const Json::object_t&>()) {
      // A study outlasts an upgrade, if its trials still give their figures.
      if (key == "lockstep" || key == "code_id" || !now.contains(key)) continue;
      find_differences(name.empty() ? key : fmt::format("{} {}", name, key), value, now.at(key),
                       found);
    }
  } else if (name == "format" && stored != now) {
    found.push_back(describe_format_change());
  } else if (stored != now) {
    found.push_back(name == "first_sets"
                        ? fmt::format("{} gives other sets", "seed_from"_option)
                        : fmt::format("{} was {}, and is {}", name, to_text(stored), to_text(now)));
  }
}

}  // namespace

ExperimentRequest recorded_request(const Json& manifest, const fs::path& study_file) {
  FileFinder finder({}, absolute(study_file).parent_path(),
                    "repeat the first command, with its new place");
  ExperimentRequest request = read_manifest(manifest, finder);
  // Changed files are refused before the strategy is loaded, since loading runs its code.
  if (!finder.changes().empty()) {
    throw InputError("{}, so the study cannot go on; start a new one",
                     join(finder.changes(), "; "));
  }
  load_recorded_strategy(manifest, request.trading);
  set_recorded_params(manifest, request.trading.strategy);
  return request;
}

std::vector<fs::path> files_of_study(Study& study, const fs::path& file) {
  std::vector<fs::path> files{file};
  const auto add = [&](const Json& record) {
    if (!is_file_record(record)) return;
    files.emplace_back(record.at("path").get<std::string>());
    files.push_back(file.parent_path() / file_name(record));
  };
  const Json experiment = study.note("experiment");
  for (const Json& part : experiment.at("manifest")) {
    for (const Json& item : part) add(item);
  }
  for (const Json& path : experiment.value("inputs", Json::array()))
    files.emplace_back(path.get<std::string>());
  return files;
}

void refuse_differences(const Json& stored, const Json& now) {
  std::vector<std::string> found;
  find_differences("", stored, now, found);
  if (found.empty()) return;
  throw InputError("the study was made otherwise: {}; put that back, or start a new study",
                   join(found, "; "));
}

void refuse_other_account(const Json& stored, const AccountSettings& account) {
  // An option that only one of the two manifests holds escapes a comparison of their JSON.
  const AccountSettings before = terms_from_json(stored.at("terms"));
  for (const AccountOption& option : account_options()) {
    if (option.value_in(before) == option.value_in(account)) continue;
    throw InputError(
        "the study was made otherwise: {} differs; put that back, or start a new study",
        spell_option(option.name()));
  }
}

void seed_from(const fs::path& earlier, const StrategyChoice& strategy,
               std::optional<Millis> unseen_from, SearchSettings& settings) {
  constexpr std::size_t considered = 1000;
  constexpr std::size_t most_seeds = 16;
  Study study(earlier, Database::Access::read);
  if (study.strategy_name() != strategy.module->name) {
    throw InputError("{} is a study of {}, and not of {}", earlier.string(),
                     excerpt(study.strategy_name()), strategy.module->name);
  }
  const SearchSettings inherited = SearchSettings::from(study.note("settings"));
  const std::string searched_to = study.note("experiment").at("searched").at("to");
  settings.seen_until = std::max(inherited.seen_until, time_of(searched_to));
  if (unseen_from && settings.seen_until > *unseen_from) {
    throw InputError(
        "{} rests on the candles up to {}, so a hold-out from {} would not be unseen; start it "
        "later, or give {} 0",
        earlier.string(), format_time(settings.seen_until), format_time(*unseen_from),
        "holdout"_option);
  }
  settings.first_sets.clear();
  for (const Trial& trial : study.best(considered)) {
    std::vector<double> params = strategy.params;
    for (std::size_t own = 0; own < params.size(); ++own) {
      const Param& param = strategy.module->params[own];
      const auto found =
          std::ranges::find(study.params(), std::string_view(param.name), &Param::name);
      if (found == study.params().end()) continue;
      const double value = trial.params[found - study.params().begin()];
      // A choice goes by its name, since the list may have changed.
      params[own] = param.choices == nullptr
                        ? value
                        : value_named(param, value_text(*found, value)).value_or(params[own]);
    }
    if (settings.first_sets.size() < most_seeds &&
        std::ranges::count(settings.first_sets, params) == 0) {
      settings.first_sets.push_back(std::move(params));
    }
  }
  if (settings.first_sets.empty())
    throw InputError("{} has no trial that succeeded", earlier.string());
  settings.earlier_trials = study.count() + inherited.earlier_trials;
  // A study that has no verdict yet is taken at its worst: all trials independent.
  const Json result = study.note("result");
  const Json luck = result.is_null() ? Json() : result.at("json").at("luck").at("luck_errors");
  settings.earlier_luck =
      luck.is_null() ? expected_best_sharpe(static_cast<double>(settings.earlier_trials), 1)
                     : luck.get<double>();
}

}  // namespace lockstep
