lockstep_layer(simulator)
lockstep_unit(lockstep_simulator simulator *.cpp */*.cpp */*/*.cpp)
target_link_libraries(lockstep_simulator PUBLIC lockstep_exchange PRIVATE OpenSSL::Crypto)
