#pragma once

#include <utility>

#include "daemon/engine/control/health.hpp"
#include "daemon/engine/control/operator_commands.hpp"
#include "daemon/engine/decisions/decider.hpp"
#include "daemon/engine/portfolio/paper_contracts.hpp"
#include "daemon/engine/portfolio/paper_margin.hpp"
#include "daemon/engine/protection/overdue_exits.hpp"

namespace lockstep::engine {

/// Builds the engine's parts and connects them. A part uses only parts that stand above it here,
/// and can change only those that its constructor takes by a reference that is not const.
struct Parts {
  Parts(Settings initial_settings, EngineState saved_state, const RiskLimits& limits,
        Strategies::Make make_strategies, OrderMark names)
      : settings(std::move(initial_settings)),
        state(std::move(saved_state)),
        mark{state.bot_id, std::move(names.bot), std::move(names.run)},
        risk(limits),
        strategy(std::move(make_strategies), settings, outbox) {}
  // The parts refer to each other.
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  Settings settings;
  /// What the journal restores. Each of its fields is written by the one part that is handed it.
  EngineState state;
  OrderMark mark;
  BrokerCapabilities broker = BrokerCapabilities::of(settings);
  Outbox outbox;

  // These keep the facts.
  Risk risk;
  StrategyRunner strategy;
  Markets markets{state.last_bar, settings, broker, outbox};
  AccountSync sync{broker, outbox, markets};
  Portfolio portfolio{state, settings, outbox, markets};
  Plans plans{state.pairs, settings, outbox};
  ControlStore controls{state.controls, outbox, markets};
  VenueFilters filters{broker, markets, portfolio, plans};
  OrderDrafter drafter{settings, mark, broker, markets, portfolio, plans, filters};
  OrderTable orders{state.orders, state.last_order, outbox, markets, drafter, risk};
  Refusals refusals{markets.count()};
  Reconciler reconciler{settings, outbox, markets, sync, portfolio, controls, orders};
  UnreadHistory unread{markets, portfolio, controls, orders, reconciler};

  // These bring a pair's orders and position in line with its plan.
  Stops stops{broker, markets, sync, portfolio, plans, controls, filters, orders, refusals};
  FillBooker booker{broker, outbox, markets, portfolio, plans, orders, refusals, unread};
  PositionCloser closer{markets, sync,     portfolio, plans,     filters,
                        orders,  refusals, stops,     reconciler};
  HandSales hand_sales{outbox,  markets, portfolio,  plans, controls,
                       filters, orders,  reconciler, booker};
  OrderPlanner planner{broker, markets,  portfolio, plans,      controls, filters,
                       orders, refusals, stops,     reconciler, unread};
  Converger converger{sync, reconciler, closer, hand_sales, planner};

  // These answer events: they change plans, and then converge.
  OrderReports reports{broker,   markets, portfolio, plans,    orders,
                       refusals, stops,   booker,    converger};
  OverdueExits overdue_exits{broker, markets, refusals, stops, converger};
  EntryGate gate{mark,     markets, sync,     portfolio, plans,
                 controls, risk,    strategy, orders,    reconciler};
  Halts halts{outbox,   markets, portfolio, plans,     controls, risk,
              strategy, orders,  refusals,  converger, gate};
  Sizer sizer{settings, broker, markets, portfolio, plans, risk, filters, orders};
  EntryQueue queue{broker, markets, plans, refusals};
  Entries entries{outbox, markets, portfolio, plans, controls, orders,
                  stops,  gate,    halts,     sizer, queue};
  Adoption adoption{outbox,     markets, sync,   portfolio,  plans,     controls, filters, orders,
                    reconciler, unread,  closer, hand_sales, converger, reports,  halts};
  Decider decider{settings, broker,   markets,   sync, portfolio, plans,   strategy,
                  orders,   refusals, converger, gate, halts,     entries, adoption};
  PaperMargin paper_margin{broker, outbox, markets, portfolio, plans, converger, reports};
  PaperContracts paper_contracts{
      state.contract_progress, broker, outbox, markets, portfolio, plans, converger, reports};
  OperatorCommands commands{settings,   broker,    markets, sync,     portfolio,
                            plans,      controls,  orders,  refusals, reconciler,
                            hand_sales, converger, gate,    halts,    entries};

  // These report.
  ProtectionMonitor monitor{broker, outbox,  markets, sync,     portfolio, plans,
                            risk,   filters, orders,  refusals, reconciler};
  Health health{broker,  markets, portfolio, plans, controls, strategy,
                filters, orders,  refusals,  stops, gate,     monitor};
};

}  // namespace lockstep::engine
