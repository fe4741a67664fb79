# Concurrent queries under ThreadSanitizer: scripts/release-check threads.
cmake_minimum_required(VERSION 3.25)
project(races LANGUAGES CXX)

set(CMAKE_UNITY_BUILD ON)
add_compile_options(-fsanitize=thread -g1 -Wno-deprecated-declarations)
add_link_options(-fsanitize=thread)
add_subdirectory(../.. hyperdo EXCLUDE_FROM_ALL)

# Only the layers that a query runs through. The sanitizer cannot see inside oneTBB's library, so
# plain threads take its place, and no report has to be suppressed.
get_target_property(sources hyperdo SOURCES)
list(FILTER sources INCLUDE REGEX "/src/(core|graph|table|data|model|infer)/[^/]*$")
list(FILTER sources EXCLUDE REGEX "/src/core/parallel.cpp$")
set_target_properties(hyperdo PROPERTIES SOURCES "${sources};${PROJECT_SOURCE_DIR}/plain_threads.cpp")

find_package(GTest CONFIG REQUIRED)
set(support builder enumerator gaussian_models noisy_models random_models)
list(TRANSFORM support REPLACE ".+" "../support/\\0.cpp")
add_executable(races races.cpp ${support})
target_include_directories(races PRIVATE ..)
target_link_libraries(races PRIVATE hyperdo GTest::gmock_main)
