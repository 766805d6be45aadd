lockstep_layer(
  daemon
  briefing.cpp call_on.cpp daemon.cpp describe.cpp epochs.cpp explanation.cpp settings.cpp status.cpp
  journal_status.cpp priority.cpp retention.cpp succession.cpp trader.cpp venue_health.cpp warm_up.cpp
  bans.cpp column_files.cpp column_wait.cpp late_columns.cpp
  evaluation_news.cpp state_file.cpp state_folder.cpp
  adapt/round_errand.cpp adapt/tuner.cpp
  alerts/backlog.cpp alerts/channel.cpp alerts/delivery.cpp alerts/herald.cpp alerts/notifier.cpp
  alerts/outbox.cpp
  api/access.cpp api/api.cpp api/charts.cpp api/contact.cpp api/control.cpp api/dashboard.cpp
  api/listings.cpp api/metrics.cpp api/openapi.cpp
  config/changes.cpp config/config.cpp config/depth.cpp config/live.cpp config/oversight.cpp
  config/secret_source.cpp config/section.cpp
  engine/adoption.cpp engine/alerts.cpp engine/control.cpp engine/converge.cpp engine/engine.cpp
  engine/entries.cpp
  engine/fills.cpp engine/hand_sales.cpp engine/holding.cpp engine/margin.cpp engine/order_state.cpp
  engine/reconcile.cpp engine/risk.cpp engine/stops.cpp engine/strategies.cpp
  engine/strategy_faults.cpp
  evaluation/calibration.cpp evaluation/casebook.cpp evaluation/checkpoint.cpp
  evaluation/decision_check.cpp evaluation/evaluate.cpp evaluation/evaluator.cpp
  evaluation/evidence.cpp evaluation/follower.cpp evaluation/ghost.cpp evaluation/guards.cpp
  evaluation/neighbours.cpp evaluation/refetch.cpp evaluation/reruns.cpp evaluation/shadow.cpp
  evaluation/story.cpp evaluation/evaluation_errand.cpp
  journal/folder_lock.cpp journal/journal.cpp journal/reader.cpp journal/schema.cpp
  journal/backup.cpp journal/disk_reserve.cpp journal/pruning.cpp
  service/checkup.cpp service/probe.cpp service/service.cpp service/stop_check.cpp
  service/systemd.cpp service/trial.cpp service/warm_up_check.cpp
  workers/hosted_strategies.cpp workers/link.cpp workers/packing.cpp workers/serve.cpp workers/takeover.cpp
  workers/tracing.cpp workers/usage.cpp workers/warm_up_errands.cpp workers/worker.cpp)
target_link_libraries(
  lockstep_daemon
  PUBLIC lockstep_backtest lockstep_exchange
  PRIVATE tomlplusplus::tomlplusplus ${SYSTEMD_LIBRARY})
target_compile_definitions(lockstep_daemon PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
lockstep_embed(lockstep_daemon schema_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/api FILES schemas.json)
lockstep_embed(lockstep_daemon dashboard_files FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/api/dashboard
               FILES body.html style.css client.js charts.js panels.js main.js)
