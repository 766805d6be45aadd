lockstep_layer(
  exchange
  transport/websocket.cpp transport/http_client.cpp transport/http_server.cpp transport/socket.cpp
  transport/address.cpp transport/async.cpp transport/event_loop.cpp transport/message.cpp
  transport/tls.cpp
  binance/account_protocol.cpp binance/order_tracker.cpp binance/protocol.cpp
  binance/rate_limiter.cpp binance/signed_rest.cpp binance/signer.cpp binance/spot.cpp
  binance/spot_broker.cpp binance/stream.cpp binance/user_stream.cpp
  data/candle_check.cpp data/candle_csv.cpp data/column_csv.cpp data/csv_header.cpp
  data/dataset.cpp data/generated.cpp data/line_reader.cpp
  data/number_style.cpp data/pair_file.cpp
  feed/feed.cpp feed/rules_watch.cpp feed/sequencer.cpp feed/venue_clock.cpp
  paper/paper_broker.cpp
  sim/binance_client.cpp sim/binance_wire.cpp sim/control.cpp sim/replay.cpp sim/simulator.cpp
  sim/usual_steps.cpp
  sim/account/books.cpp sim/account/history.cpp sim/account/key_check.cpp
  sim/account/order_rules.cpp sim/account/params.cpp sim/account/payloads.cpp
  sim/account/rate_limiter.cpp sim/account/rest_api.cpp sim/account/routes.cpp
  sim/account/simulated_account.cpp sim/account/websocket_api.cpp
  live_broker.cpp pair.cpp venues.cpp)
target_link_libraries(
  lockstep_exchange
  PUBLIC lockstep_base lockstep_kernels Boost::headers spdlog::spdlog
  PRIVATE OpenSSL::SSL ZLIB::ZLIB)
target_compile_definitions(lockstep_exchange PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
