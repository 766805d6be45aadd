#include "daemon/trader.hpp"

#include <algorithm>
#include <utility>

namespace lockstep {

Trader::Trader(Journal& journal, JournalReader& reader, const Settings& settings,
               ColumnFiles columns, const MakeBroker& make_broker, Observer observer)
    : journal_(journal),
      briefer_(reader, settings, std::move(columns)),
      engine_(settings, reader.engine_state(settings)),
      observer_(std::move(observer)),
      broker_(make_broker([this](const BrokerEvent& event) { receive(event); })) {}

void Trader::recover() {
  engine_.set_turns(briefer_.turns());
  perform(engine_.start());
}

void Trader::on_bar(const Bar& fed) {
  const Bar bar = briefer_.brief(fed);
  broker_->observe(bar);
  engine_.set_turns(briefer_.turns());
  perform(engine_.on_bar(bar));
}

void Trader::on_quote(const Quote& quote) {
  if (quote.pair < std::ssize(engine_.settings().pairs)) broker_->observe(quote);
}

void Trader::flush(Journal::Durability durability) {
  if (unwritten_.empty()) return;
  const bool has_bar = std::ranges::any_of(
      unwritten_, [](const Record& record) { return std::holds_alternative<BarDecided>(record); });
  journal_.commit(unwritten_, engine_.settings(),
                  has_bar ? engine_.strategies().save() : std::vector<std::byte>(), durability);
  const std::vector<Record> written = std::exchange(unwritten_, {});
  if (observer_) std::ranges::for_each(written, observer_);
}

/// A broker may answer from inside a request. Such answers queue, so the engine sees one at a time.
void Trader::receive(const BrokerEvent& event) {
  if (performing_) {
    inbox_.push_back(event);
  } else {
    perform(engine_.on_broker(event));
  }
}

void Trader::perform(Actions actions) {
  constexpr std::size_t most_unwritten = 1000;
  performing_ = true;
  bool urgent = false;
  for (;;) {
    for (Record& record : actions.records) {
      urgent = urgent || std::holds_alternative<OrderChanged>(record) ||
               std::holds_alternative<PlanChanged>(record);
      unwritten_.push_back(std::move(record));
    }
    // A cancel or a query that the journal has lost does no harm: recovery asks after the order.
    if (std::ranges::count(actions.requests, Request::Kind::place, &Request::kind) > 0) {
      flush(Journal::Durability::synced);
    } else if (!actions.requests.empty()) {
      flush();
    }
    for (const Request& request : actions.requests) send(request);

    if (inbox_.empty()) break;
    actions = engine_.on_broker(inbox_.front());
    inbox_.pop_front();
  }
  if (urgent || unwritten_.size() >= most_unwritten) flush();
  performing_ = false;
}

void Trader::send(const Request& request) {
  switch (request.kind) {
    case Request::Kind::place:
      broker_->place(request.order);
      break;
    case Request::Kind::cancel:
      broker_->cancel(request.order);
      break;
    case Request::Kind::query:
      broker_->query(request.order);
      break;
  }
}

}  // namespace lockstep
