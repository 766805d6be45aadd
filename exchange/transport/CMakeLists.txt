find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS url)

# A library of its own, so that the simulator can use it and see no adapter.
lockstep_layer(transport)
lockstep_unit(lockstep_transport transport *.cpp OPTIONS ${LOCKSTEP_HOT})
target_link_libraries(lockstep_transport PUBLIC lockstep_base PRIVATE Boost::url OpenSSL::SSL)
