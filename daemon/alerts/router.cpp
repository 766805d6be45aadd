#include "daemon/alerts/router.hpp"

#include <algorithm>

#include "backtest/report/output.hpp"
#include "daemon/status/describe.hpp"

namespace lockstep {
namespace {

std::optional<Topic> topic_of(const Notice& notice) {
  const auto is_among = [&](std::initializer_list<std::string_view> kinds) {
    return std::ranges::count(kinds, notice.kind) > 0;
  };
  if (is_among({"proposal", "promotion", "weights", "round_failed"})) return Topic::promotions;
  if (is_among({"started", "stopped", "outage", "reconnected", "stale", "account", "reloaded"}))
    return Topic::outages;
  if (notice.is_alert ||
      is_among({"guard", "risk", "operator", "evaluation_failed", "reload_refused"}))
    return Topic::guards;
  return std::nullopt;
}

}  // namespace

AlertRouter::AlertRouter(const Config& config, StatusBoard& board)
    : has_channels_(!config.alerts.channels.empty()),
      notifier_(config.alerts, config.state, [&board](const std::vector<std::string>& problems) {
        board.update([&](Status& status) { status.channel_problems = problems; });
      }) {}

void AlertRouter::configure(const AlertConfig& config) {
  has_channels_ = !config.channels.empty();
  notifier_.configure(config);
}

void AlertRouter::tell(const Record& record, const Settings& settings) {
  if (!has_channels_) return;
  if (const auto* notice = std::get_if<Notice>(&record)) {
    if (const auto topic = topic_of(*notice))
      notifier_.send(*topic, fmt::format("{}: {}", notice->kind, notice->text));
    return;
  }
  if (const auto* change = std::get_if<OrderChanged>(&record)) {
    if (change->event == OrderEvent::rejected)
      notifier_.send(Topic::guards, describe_order(*change, settings));
    return;
  }
  // An order that fills in parts is told of once, and an exit by the trade that it closes.
  const auto* const booked = std::get_if<FillBooked>(&record);
  if (booked != nullptr &&
      (booked->order.ticket.role != OrderRole::entry || booked->order.fill_ids.size() > 1))
    return;
  if (const auto line = describe_trading(record, settings)) notifier_.send(Topic::trades, *line);
}

void AlertRouter::on_bar(Millis close, const std::function<Status()>& status) {
  const std::optional<Millis> ended = std::exchange(day_, close / millis_per_day);
  if (ended == day_ || !has_channels_) return;
  const Status now = status();
  const double equity = now.account.equity;
  const double cash = now.config->terms.cash;
  // Capital that came or went is no profit.
  const double before = cash + std::exchange(profit_, equity - cash);
  const std::int64_t earlier_trades = std::exchange(closed_trades_, now.account.closed_trades);
  if (!ended) return;
  notifier_.send(
      Topic::summary,
      fmt::format("{}: equity {} ({:+.2f}%), trades closed {}, open {}. {}",
                  format_time(*ended * millis_per_day).substr(0, 10), describe_money(equity, cash),
                  100 * (equity / before - 1), closed_trades_ - earlier_trades,
                  now.account.positions.size(), now.agreement().text));
}

}  // namespace lockstep
