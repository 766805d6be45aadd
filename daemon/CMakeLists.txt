lockstep_layer(
  daemon
  briefing.cpp call_on.cpp daemon.cpp describe.cpp epochs.cpp settings.cpp status.cpp trader.cpp
  api/access.cpp api/api.cpp api/contact.cpp api/control.cpp api/listings.cpp api/pages.cpp
  config/config.cpp config/live.cpp config/secret_source.cpp config/section.cpp
  engine/alerts.cpp engine/control.cpp engine/converge.cpp engine/engine.cpp engine/entries.cpp
  engine/fills.cpp engine/hand_sales.cpp engine/holding.cpp engine/order_state.cpp
  engine/reconcile.cpp engine/risk.cpp
  evaluation/evaluate.cpp evaluation/evaluator.cpp evaluation/matcher.cpp evaluation/shadow.cpp
  evaluation/shadow_checkpoint.cpp
  journal/folder_lock.cpp journal/journal.cpp journal/reader.cpp journal/schema.cpp
  journal/disk_reserve.cpp)
target_link_libraries(
  lockstep_daemon
  PUBLIC lockstep_backtest lockstep_exchange
  PRIVATE tomlplusplus::tomlplusplus)
target_compile_definitions(lockstep_daemon PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
