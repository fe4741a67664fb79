cmake_minimum_required(VERSION 3.25)
project(hyperdo VERSION 0.1.0 LANGUAGES CXX)

option(HYPERDO_TESTS "Build the C++ tests" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow)

include(cmake/Dependencies.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|python)/[^/]*$")
add_library(hyperdo STATIC ${library_sources})
add_library(hyperdo::hyperdo ALIAS hyperdo)
target_compile_features(hyperdo PUBLIC cxx_std_20)
target_include_directories(hyperdo PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(hyperdo PRIVATE
  Boost::headers fmt::fmt hwy::hwy nlohmann_json::nlohmann_json TBB::tbb ZLIB::ZLIB)

add_subdirectory(src/cli EXCLUDE_FROM_ALL)

if(HYPERDO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
