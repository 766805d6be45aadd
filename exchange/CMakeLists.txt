add_subdirectory(transport)

lockstep_layer(exchange)
lockstep_unit(lockstep_exchange exchange *.cpp core/*.cpp feed/*.cpp gateway/*.cpp paper/*.cpp
              venues/*.cpp venues/*/*.cpp venues/*/*/*.cpp)
target_link_libraries(lockstep_exchange PUBLIC lockstep_data lockstep_transport PRIVATE OpenSSL::Crypto)
