# The package that find_package(hyperdo) reads.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hyperdo)
install(TARGETS hyperdo EXPORT hyperdoTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/hyperdo TYPE INCLUDE)
install(EXPORT hyperdoTargets NAMESPACE hyperdo:: DESTINATION ${package_folder})
write_basic_package_version_file(hyperdoConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/hyperdoConfig.cmake cmake/FindLBFGS.cmake cmake/FindUtf8proc.cmake
  ${PROJECT_BINARY_DIR}/hyperdoConfigVersion.cmake
  DESTINATION ${package_folder})
