# What `cmake --install` puts in place, and what the wheel and the .deb hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(SKBUILD)
  install(TARGETS tombola DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT wheel)
  return()
endif()

if(TOMBOLA_ENGINE)
  install(TARGETS tombola)
  install(DIRECTORY configs experiments docs TYPE DOC)
  install(FILES README.md TYPE DOC)
  install(FILES docs/experiment.schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/tombola")
endif()

# Debian's place for all notices is `copyright`, which systems keep even when they drop other docs.
file(READ LICENSE licence)
file(READ NOTICE notices)
file(WRITE "${PROJECT_BINARY_DIR}/copyright" "${licence}\n\n${notices}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS LICENSE NOTICE)
install(FILES LICENSE NOTICE "${PROJECT_BINARY_DIR}/copyright" TYPE DOC)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tombola")
install(TARGETS tombola_headers tombola_library EXPORT tombola
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
# plugin.hpp is of use only inside the engine, which carries its own copy.
install(DIRECTORY include/tombola TYPE INCLUDE PATTERN plugin.hpp EXCLUDE)
install(EXPORT tombola NAMESPACE tombola:: FILE tombola-targets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(tombola-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tombola-config.cmake "${PROJECT_BINARY_DIR}/tombola-config-version.cmake"
        DESTINATION "${package_folder}")

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tombola project" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "It compiles a short YAML experiment into one kernel, and writes
estimates with error bars to HDF5.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# Every experiment is compiled when it is run. Plugins may use Eigen, and the library's Sobol uses Boost.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ (>= 4:12)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libboost-dev, libeigen3-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin")
include(CPack)
