if(SKBUILD)
  install(TARGETS _core DESTINATION roofcast)
  install(TARGETS roofcast_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(DIRECTORY models/devices models/kernels DESTINATION roofcast/models)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/roofcast)

install(TARGETS roofcast_cli)
install(TARGETS roofcast EXPORT roofcast INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

include(cmake/public_headers.cmake)
foreach(header IN LISTS installed_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES cpp/roofcast/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/roofcast/${folder})
endforeach()

install(DIRECTORY models/devices models/kernels DESTINATION ${CMAKE_INSTALL_DATADIR}/roofcast)
install(EXPORT roofcast NAMESPACE roofcast:: FILE roofcast-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(roofcast-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/roofcast-config.cmake ${PROJECT_BINARY_DIR}/roofcast-config-version.cmake
        DESTINATION ${package_dir})
