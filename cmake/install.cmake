# What `cmake --install` puts in place.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(TOMBOLA_ENGINE)
  install(TARGETS tombola COMPONENT command)
endif()

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tombola")
install(TARGETS tombola_headers tombola_library EXPORT tombola COMPONENT library
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
# plugin.hpp is of use only inside the engine, which carries its own copy.
install(DIRECTORY include/tombola TYPE INCLUDE COMPONENT library PATTERN plugin.hpp EXCLUDE)
install(EXPORT tombola NAMESPACE tombola:: FILE tombola-targets.cmake DESTINATION "${package_folder}"
        COMPONENT library)
write_basic_package_version_file(tombola-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tombola-config.cmake "${PROJECT_BINARY_DIR}/tombola-config-version.cmake"
        DESTINATION "${package_folder}" COMPONENT library)
