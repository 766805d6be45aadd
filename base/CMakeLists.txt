lockstep_layer(base child_process.cpp decimal.cpp digest.cpp files.cpp secret.cpp sqlite.cpp
               temporary_folder.cpp text.cpp time.cpp time_zone.cpp written_time.cpp)
target_link_libraries(
  lockstep_base
  PUBLIC lockstep_strategy fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::headers date::date-tz OpenSSL::Crypto SQLite::SQLite3)
