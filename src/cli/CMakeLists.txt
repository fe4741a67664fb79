hyperdo_require(libcli11-dev CLI11 CONFIG)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(hyperdo_command ${cli_sources})
set_target_properties(hyperdo_command PROPERTIES
  OUTPUT_NAME hyperdo RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(hyperdo_command PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(hyperdo_command PRIVATE hyperdo CLI11::CLI11 fmt::fmt)
# Argument handling is quicker to compile than to optimise.
target_compile_options(hyperdo_command PRIVATE -O1)
set_source_files_properties(run.cpp PROPERTIES COMPILE_DEFINITIONS HYPERDO_VERSION="${PROJECT_VERSION}")

if(SKBUILD)
  install(TARGETS hyperdo_command RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
else()
  install(TARGETS hyperdo_command)
endif()
