lockstep_layer(simulator)
lockstep_unit(lockstep_simulator simulator *.cpp */*.cpp */*/*.cpp)
# Not lockstep_exchange: a simulator that shared code with an adapter would share its mistakes.
target_link_libraries(lockstep_simulator PUBLIC lockstep_data lockstep_transport PRIVATE OpenSSL::Crypto)
