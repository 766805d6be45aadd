# What `cmake --install` and the .deb hold. Nothing in it names its prefix, so it can be moved.
# The component `python` is what the wheel holds instead.
include(CMakePackageConfigHelpers)

install(TARGETS lockstep DESTINATION bin)
install(TARGETS lockstep DESTINATION lockstep_program/bin COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY strategy DESTINATION include/lockstep FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY docs examples DESTINATION share/doc/lockstep
        FILES_MATCHING PATTERN *.md PATTERN *.png PATTERN *.toml REGEX "state$" EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/lockstep)
install(FILES LICENSE DESTINATION share/doc/lockstep RENAME copyright)

install(FILES systemd/lockstep.service systemd/lockstep@.service systemd/lockstep-gpu.service
        DESTINATION lib/systemd/system)
install(FILES systemd/lockstep.sysusers DESTINATION lib/sysusers.d RENAME lockstep.conf)
install(FILES systemd/lockstep.tmpfiles DESTINATION lib/tmpfiles.d RENAME lockstep.conf)
install(FILES systemd/gpu.conf DESTINATION share/lockstep)

configure_package_config_file(cmake/LockstepConfig.cmake.in package/LockstepConfig.cmake
                              INSTALL_DESTINATION lib/cmake/Lockstep)
write_basic_package_version_file(package/LockstepConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_BINARY_DIR}/package/LockstepConfig.cmake
              ${CMAKE_BINARY_DIR}/package/LockstepConfigVersion.cmake DESTINATION lib/cmake/Lockstep)

install(FILES ${CMAKE_BINARY_DIR}/lockstep.1 DESTINATION share/man/man1)
install(FILES ${CMAKE_BINARY_DIR}/lockstep.bash DESTINATION share/bash-completion/completions
        RENAME lockstep)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Lockstep project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Trading daemon with a backtester running beside it")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Backtests, optimises, paper trades and trades one strategy source.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION misc)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# python3 and g++ compile users' strategies, and procps has the `kill` of a reload.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "ca-certificates, g++, libsystemd0, procps, python3 (>= 3.11), systemd | systemd-sysusers, systemd | systemd-tmpfiles, tzdata")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/systemd/debian/postinst
                                       ${PROJECT_SOURCE_DIR}/systemd/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
