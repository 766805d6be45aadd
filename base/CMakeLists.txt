lockstep_layer(base)
lockstep_unit(lockstep_base base *.cpp */*.cpp OPTIONS ${LOCKSTEP_HOT})
target_compile_definitions(lockstep_base PUBLIC LOCKSTEP_VERSION="${PROJECT_VERSION}" ZLIB_CONST)
target_link_libraries(
  lockstep_base
  PUBLIC lockstep_strategy fmt::fmt spdlog::spdlog nlohmann_json::nlohmann_json Boost::headers
  PRIVATE date::date-tz OpenSSL::Crypto SQLite::SQLite3 ZLIB::ZLIB)
