#include "backtest/search/study/study.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <sys/file.h>

#include "base/json.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr int application_id = 0x4C535354;  // "LSST"
constexpr int study_format = 1;

std::FILE* open_study(const fs::path& file, Database::Access access) {
  const bool writes = access == Database::Access::write;
  std::error_code ignored;
  if (exists(file, ignored) && !is_regular_file(file, ignored)) {
    throw InputError("{} is not a file, so it cannot be a study", file.string());
  }
  std::FILE* const opened = std::fopen(file.c_str(), writes ? "ae" : "re");
  if (opened == nullptr) {
    throw InputError("cannot {} {}: {}", writes ? "write" : "read", file.string(),
                     std::generic_category().message(errno));
  }
  if (writes && flock(fileno(opened), LOCK_EX | LOCK_NB) != 0) {
    std::fclose(opened);
    throw InputError("another search is writing {}; wait for it, or stop it", file.string());
  }
  return opened;
}

Json stored_param(const Param& param) {
  Json stored{{"name", param.name}, {"whole", param.whole}};
  if (param.is_bool) stored["bool"] = true;
  if (param.choices != nullptr) stored["choices"] = value_names(param);
  if (*param.group != '\0') stored["group"] = param.group;
  if (param.search.decimals >= 0) stored["decimals"] = param.search.decimals;
  return stored;
}

}  // namespace

Study::Study(const fs::path& file, Database::Access access)
    : file_(file), lock_(open_study(file, access), std::fclose), database_(file, access) {
  check_format();
  if (is_new_ && access == Database::Access::read) {
    throw InputError("{} is empty; `lockstep optimize --study` makes a study", file.string());
  }
  if (!is_new_) read_columns();
}

Study::~Study() {
  if (is_new_) return;
  try {
    // Leaving WAL mode makes the study one file, which is easy to copy and can be read-only.
    database_.script("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE");
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it is whole either way
  }
}

void Study::check_format() {
  std::optional<std::int64_t> application;
  try {
    is_new_ = database_.integer("SELECT count(*) FROM sqlite_schema") == 0;
    application = database_.integer("PRAGMA application_id");
  } catch (const std::runtime_error& error) {
    throw InputError("{}, so it cannot be opened as a study", error.what());
  }
  if (is_new_) return;
  if (application != application_id) throw InputError("{} is not a study", file_.string());
  const std::int64_t format = database_.integer("PRAGMA user_version").value_or(0);
  if (format != study_format) {
    throw InputError(
        "{} is a study of format {}, and this Lockstep reads format {}; use a newer one",
        file_.string(), format, study_format);
  }
}

Param Study::read_param(const Json& stored) {
  const auto keep = [&](const Json& text) {
    return texts_.emplace_back(text.get<std::string>()).c_str();
  };
  Param param{.name = keep(stored.at("name")), .whole = stored.at("whole")};
  if (stored.value("bool", false)) param = bool_param(param.name, false);
  if (stored.contains("choices")) {
    std::vector<const char*>& names = choices_.emplace_back();
    for (const Json& name : stored.at("choices")) names.push_back(keep(name));
    param.choices = names.data();
    param.max = static_cast<double>(names.size()) - 1;
  }
  if (stored.contains("group")) param.group = keep(stored.at("group"));
  param.search.decimals = stored.value("decimals", -1);
  return param;
}

void Study::read_columns() {
  const Json strategy = note("strategy");
  strategy_name_ = strategy.at("name");
  for (const Json& param : strategy.at("params")) params_.push_back(read_param(param));
  for (const Json& name : note("objectives"))
    objectives_.emplace_back(name.get<std::string>(), params_);
  searches_ = note("settings").at("searches");
}

/// The columns of parameters and objectives are numbered, so that no user's text enters the SQL.
std::vector<std::string> Study::figure_columns() const {
  std::vector<std::string> columns;
  columns.reserve(params_.size() + metric_fields.size() + objectives_.size());
  for (std::size_t param = 0; param < params_.size(); ++param)
    columns.push_back(fmt::format("param_{}", param));
  for (const MetricField& field : metric_fields) columns.emplace_back(field.name);
  for (std::size_t score = 0; score < objectives_.size(); ++score)
    columns.push_back(fmt::format("score_{}", score));
  return columns;
}

void Study::begin(const StrategyModule& strategy, const StudyPlan& plan, const Json& experiment) {
  Json params = Json::array();
  for (const Param& param : strategy.params) params.push_back(stored_param(param));
  Json objectives = Json::array();
  for (const Objective& objective : plan.objectives) objectives.push_back(objective.name());
  database_.script("PRAGMA journal_mode = WAL");
  database_.transact([&] {
    database_.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};"
                                 "CREATE TABLE notes (key TEXT PRIMARY KEY, json TEXT NOT NULL)",
                                 application_id, study_format)
                         .c_str());
    set_note("strategy", {{"name", strategy.name}, {"params", params}});
    set_note("objectives", objectives);
    set_note("settings", plan.settings.json());
    set_note("experiment", experiment);
    read_columns();
    database_.script(
        fmt::format("CREATE TABLE trials (trial INTEGER PRIMARY KEY, search INTEGER NOT NULL, "
                    "failure TEXT NOT NULL, {} REAL)",
                    join(figure_columns(), " REAL, "))
            .c_str());
  });
  is_new_ = false;
}

Json Study::note(std::string_view key) {
  Rows rows = database_.query("SELECT json FROM notes WHERE key = ?", key);
  return rows.next() ? parse_json(rows.text(0)) : Json();
}

void Study::set_note(std::string_view key, const Json& value) {
  database_.run("INSERT OR REPLACE INTO notes VALUES (?, ?)", key, to_text(value));
}

std::size_t Study::count() {
  return database_.integer("SELECT max(trial) FROM trials").value_or(0);
}

void Study::add(std::span<const Trial> trials, const Json& checkpoint) {
  const std::vector<std::string> columns = figure_columns();
  const std::string insert =
      fmt::format("INSERT INTO trials (trial, search, failure, {}) VALUES ({})", join(columns),
                  join(std::vector<std::string>(columns.size() + 3, "?")));
  // In WAL mode others can read meanwhile, and a power cut loses at most the latest batches.
  database_.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
  database_.transact([&] {
    const std::size_t stored = count();
    if (trials.empty() || trials.back().number <= stored) return;
    std::vector<double> figures;
    for (const Trial& trial : trials) {
      if (trial.number <= stored) continue;
      figures = trial.params;
      for (const MetricField& field : metric_fields) figures.push_back(trial.metrics.*field.value);
      figures.insert(figures.end(), trial.scores.begin(), trial.scores.end());
      database_.run_with(figures, insert, trial.number, trial.search, trial.failure);
    }
    set_note("checkpoint", checkpoint);
    set_note("result", nullptr);
  });
}

void Study::scan(const std::function<void(const Trial&)>& visit) {
  Rows rows = database_.query(fmt::format(
      "SELECT trial, search, failure, {} FROM trials ORDER BY trial", join(figure_columns())));
  Trial trial{.params = std::vector<double>(params_.size()),
              .scores = std::vector<double>(objectives_.size())};
  while (rows.next()) {
    trial.number = rows.integer(0);
    trial.search = rows.integer(1);
    trial.failure = rows.text(2);
    if (trial.search >= searches_.size()) {
      throw InputError("{} is damaged: trial {} is of no search", file_.string(), trial.number);
    }
    int column = 3;
    for (double& value : trial.params) value = rows.figure(column++);
    for (const MetricField& field : metric_fields)
      trial.metrics.*field.value = rows.figure(column++);
    for (double& score : trial.scores) score = rows.figure(column++);
    visit(trial);
  }
}

std::vector<Trial> Study::best(std::size_t most, const std::function<double(const Trial&)>& rank) {
  constexpr std::size_t most_compared = 1000;
  std::map<std::pair<double, std::size_t>, Trial> kept;
  scan([&](const Trial& trial) {
    const std::pair place(-rank(trial), trial.number);
    if (!is_defined(place.first) || most == 0 ||
        (kept.size() == most && place > kept.rbegin()->first))
      return;
    for (auto tied = kept.lower_bound({place.first, 0});
         tied != kept.end() && tied->first.first == place.first && most <= most_compared; ++tied) {
      if (tied->second.params == trial.params) return;
    }
    kept.emplace(place, trial);
    if (kept.size() > most) kept.erase(std::prev(kept.end()));
  });
  std::vector<Trial> trials;
  trials.reserve(kept.size());
  for (auto& [place, trial] : kept) trials.push_back(std::move(trial));
  return trials;
}

std::vector<Trial> Study::best(std::size_t most) {
  return best(
      most, [](const Trial& trial) { return trial.can_win() ? trial.scores.front() : undefined; });
}

}  // namespace lockstep
