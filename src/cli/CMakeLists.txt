hyperdo_require(libcli11-dev CLI11 CONFIG)

# The whole command is a library, so that the Python package can carry it too.
file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(hyperdo_cli STATIC ${cli_sources})
target_include_directories(hyperdo_cli PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(hyperdo_cli PRIVATE hyperdo CLI11::CLI11 fmt::fmt)
# Argument handling is quicker to compile than to optimise.
target_compile_options(hyperdo_cli PRIVATE -O1)
set_source_files_properties(run.cpp PROPERTIES COMPILE_DEFINITIONS HYPERDO_VERSION="${PROJECT_VERSION}")

add_executable(hyperdo_command main.cpp)
target_link_libraries(hyperdo_command PRIVATE hyperdo_cli)
set_target_properties(hyperdo_command PROPERTIES
  OUTPUT_NAME hyperdo RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
