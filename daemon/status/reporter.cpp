#include "daemon/status/reporter.hpp"

#include <utility>

#include "base/log.hpp"
#include "daemon/status/describe.hpp"

namespace lockstep {
namespace {

LogLevel log_level_of(const OrderChanged& change, Mode mode, bool is_trading) {
  const OrderEvent event = change.event;
  // Recovery puts every working order in doubt, which is no cause for a warning.
  if (is_refusal(event) || (event == OrderEvent::contact_lost && is_trading))
    return LogLevel::warning;
  const bool rests_at_venue = mode == Mode::live && !change.order.ticket.at_market();
  const bool is_news =
      event == OrderEvent::accepted || (event == OrderEvent::cancelled && !change.note.empty());
  return rests_at_venue && is_news ? LogLevel::info : LogLevel::debug;
}

}  // namespace

Reporter::Reporter(const Config& config, Journal& journal, StatusBoard& board, Announce announce)
    : mode_(config.mode),
      journal_(journal),
      alerts_(config, board),
      announce_(std::move(announce)) {
  if (!announce_) announce_ = [](const std::string& line) { log_info("{}", line); };
}

void Reporter::note(const Notice& notice, Journal::Durability durability) {
  const Record record = notice;
  try {
    journal_.commit({&record, 1}, {}, {}, durability);
  } catch (const DiskFull&) {
    // Real positions must still be managed, and the log and the alerts have the notice too.
    if (mode_ != Mode::live) throw;
  }
  alerts_.tell(record, {});
}

void Reporter::report(const Record& record, const Settings& settings, bool is_trading) {
  alerts_.tell(record, settings);
  if (const auto line = describe_trading(record, settings)) {
    announce(*line);
  } else if (const auto* notice = std::get_if<Notice>(&record)) {
    log_at(notice->is_alert ? LogLevel::warning : LogLevel::info, "{}", notice->text);
  } else if (const auto* change = std::get_if<OrderChanged>(&record)) {
    const auto level = log_level_of(*change, mode_, is_trading);
    if (level >= log_level()) log_at(level, "{}", describe_order(*change, settings));
  }
}

}  // namespace lockstep
