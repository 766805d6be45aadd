#include "daemon/inputs/late_columns.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "daemon/evaluation/evaluate.hpp"

namespace lockstep {
namespace {

std::vector<LateValue> find_late_values(JournalReader& journal, const Settings& settings,
                                        const ColumnFiles& files) {
  std::vector<LateValue> late;
  const std::optional<Millis> last = journal.last_bar();
  if (!last) return late;
  const Millis from = std::max(journal.trading_start().value_or(0),
                               *last - (revisable_candles - 1) * settings.timeframe);
  const NameList names = settings.strategy.module->columns;
  std::map<Millis, std::vector<double>> in_files;
  for (const ColumnSeries& kept : journal.columns(from, *last + 1, true)) {
    const auto pair = std::ranges::find(settings.pairs, kept.pair);
    const auto name = std::ranges::find(names, kept.name);
    if (pair == settings.pairs.end() || name == names.end()) continue;
    const auto cell = (pair - settings.pairs.begin()) * std::ssize(names) + (name - names.begin());
    for (const auto& [time, known] : kept.values) {
      std::vector<double>& values = in_files[time];
      if (values.empty()) files.lookup().append_values(time + settings.timeframe, values);
      if (is_defined(values[cell]) && values[cell] != known)
        late.push_back({time, kept.pair, kept.name, values[cell]});
    }
  }
  return late;
}

}  // namespace

void LateColumns::look(Journal& journal, JournalReader& reader, const Settings& settings) {
  if (std::exchange(seen_edition_, files_.edition()) == files_.edition()) return;
  const std::vector<LateValue> late = find_late_values(reader, settings, files_);
  if (late.empty()) return;
  log_info("the value of the column {} for the candle of {} came after that was decided{}",
           late.front().name, format_time(late.front().time),
           late.size() > 1 ? fmt::format(", as did {} more", late.size() - 1) : "");
  try {
    journal.keep_late_values(late);
  } catch (const DiskFull&) {
    // Positions must still be managed, and the next look finds these again.
    seen_edition_ = 0;
  }
}

}  // namespace lockstep
