cmake_minimum_required(VERSION 3.25)
project(hyperdo VERSION 0.1.0 LANGUAGES CXX)

option(HYPERDO_CLI "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(HYPERDO_PYTHON "Build the Python extension" OFF)
option(HYPERDO_TESTS "Build the C++ tests" OFF)
option(HYPERDO_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# A full build takes a third of the time this way; turn it off for quicker rebuilds after an edit.
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow)
if(HYPERDO_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|python)/[^/]*$")
add_library(hyperdo STATIC ${library_sources})
add_library(hyperdo::hyperdo ALIAS hyperdo)
target_compile_features(hyperdo PUBLIC cxx_std_20)
target_include_directories(hyperdo
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE src)
target_include_directories(hyperdo SYSTEM PRIVATE ${Random123_INCLUDE_DIR})
# Users of the installed library need not have the header-only dependencies.
target_link_libraries(hyperdo PRIVATE
  fmt::fmt hwy::hwy TBB::tbb ZLIB::ZLIB LBFGS::LBFGS Utf8proc::Utf8proc pugixml::pugixml
  $<BUILD_INTERFACE:Eigen3::Eigen>
  $<BUILD_INTERFACE:Boost::headers>
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
include(cmake/ReportAssets.cmake)
include(cmake/Install.cmake)

# Under CMAKE_UNITY_BUILD each layer is one translation unit, except that Highway needs its own.
set_target_properties(hyperdo PROPERTIES UNITY_BUILD_MODE GROUP)
list(FILTER library_sources EXCLUDE REGEX "/src/table/[^/]*$")
foreach(source IN LISTS library_sources)
  string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" layer ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${layer})
endforeach()

if(HYPERDO_CLI)
  add_subdirectory(src/cli)
endif()
if(HYPERDO_PYTHON)
  include(cmake/Python.cmake)
endif()
if(HYPERDO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
