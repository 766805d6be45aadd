lockstep_layer(
  exchange
  transport/websocket.cpp transport/http_client.cpp transport/http_server.cpp transport/socket.cpp
  transport/address.cpp transport/async.cpp transport/event_loop.cpp transport/message.cpp
  transport/chunked_reply.cpp transport/tls.cpp
  binance/account_protocol.cpp binance/bulk_files.cpp binance/order_tracker.cpp binance/protocol.cpp
  binance/rate_limiter.cpp binance/signed_rest.cpp binance/signer.cpp binance/spot.cpp
  binance/bookmark.cpp binance/lost_orders.cpp binance/open_orders.cpp binance/order_history.cpp
  binance/past_orders.cpp binance/spot_broker.cpp binance/stray_orders.cpp binance/stream.cpp
  binance/user_stream.cpp
  feed/feed.cpp feed/rules_watch.cpp feed/sequencer.cpp feed/venue_clock.cpp
  oanda/broker.cpp oanda/doorbell.cpp oanda/market.cpp oanda/price_stream.cpp oanda/protocol.cpp
  oanda/recovery.cpp oanda/rest.cpp oanda/trade_book.cpp oanda/transactions.cpp
  paper/paper_broker.cpp
  sim/binance_client.cpp sim/binance_wire.cpp sim/control.cpp sim/replay.cpp sim/simulator.cpp
  sim/binance_server.cpp sim/pacer.cpp sim/usual_steps.cpp
  sim/oanda/account.cpp sim/oanda/books.cpp sim/oanda/order_form.cpp sim/oanda/server.cpp
  sim/oanda/refusal.cpp sim/oanda/views.cpp sim/oanda/wire.cpp
  sim/account/books.cpp sim/account/history.cpp sim/account/key_check.cpp
  sim/account/order_rules.cpp sim/account/params.cpp sim/account/payloads.cpp
  sim/account/rate_limiter.cpp sim/account/rest_api.cpp sim/account/routes.cpp
  sim/account/simulated_account.cpp sim/account/websocket_api.cpp
  bad_payload.cpp download.cpp live_broker.cpp network_broker.cpp venues.cpp)
target_link_libraries(
  lockstep_exchange
  PUBLIC lockstep_data Boost::headers
  PRIVATE OpenSSL::SSL)
target_compile_definitions(lockstep_exchange PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")

# The part that needs no network, and all that Python takes of this layer.
add_library(
  lockstep_data STATIC
  data/adjusted_closes.cpp data/arrow_part.cpp data/bytes.cpp data/candle_check.cpp
  data/candle_csv.cpp data/candle_file.cpp data/candle_json.cpp data/candle_order.cpp
  data/candle_rows.cpp data/candle_run.cpp data/candle_table.cpp data/candle_times.cpp
  data/candle_writer.cpp data/column_csv.cpp data/column_names.cpp data/csv_cells.cpp
  data/dataset.cpp data/file_clock.cpp data/file_layout.cpp data/file_name.cpp data/file_times.cpp
  data/folder.cpp data/generated.cpp data/line_reader.cpp data/number_style.cpp data/pair_file.cpp
  data/quality.cpp data/resample.cpp data/row_faults.cpp data/row_parser.cpp data/text_source.cpp
  data/timeframe.cpp data/zip.cpp
  store/block.cpp store/series_file.cpp store/spans.cpp store/store.cpp
  conversion.cpp pair.cpp)
target_include_directories(lockstep_data PUBLIC ${CMAKE_BINARY_DIR}/layers/exchange)
target_link_libraries(
  lockstep_data
  PUBLIC lockstep_base lockstep_kernels spdlog::spdlog
  PRIVATE LibArchive::LibArchive ZLIB::ZLIB zstd::libzstd_shared ${CMAKE_DL_LIBS})
if(NOT LOCKSTEP_SANITIZE)
  set_source_files_properties(store/block.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()
add_subdirectory(data/arrow)
