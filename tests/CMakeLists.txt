hyperdo_require("libgtest-dev libgmock-dev" GTest CONFIG)

# One program for each layer, so that a change to one relinks and reruns little.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE layers)
list(REMOVE_DUPLICATES layers)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC hyperdo fmt::fmt hwy::hwy GTest::gmock_main)
# The tests' own code is quicker to compile than to optimise.
target_compile_options(test_support INTERFACE -O0 PRIVATE -O1)

# GoogleTest's headers take longer to parse than most tests, so they are compiled once.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(test_headers ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(test_headers PRIVATE test_support)
target_precompile_headers(test_headers PRIVATE
  <gmock/gmock.h> <gtest/gtest.h> <filesystem> <random>)

foreach(layer IN LISTS layers)
  set(sources ${test_sources})
  list(FILTER sources INCLUDE REGEX "^${layer}/")
  add_executable(${layer}_test ${sources})
  target_link_libraries(${layer}_test PRIVATE test_support)
  target_precompile_headers(${layer}_test REUSE_FROM test_headers)
  add_test(NAME ${layer} COMMAND ${layer}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
target_sources(fuzz_test PRIVATE fuzz/seeds.cpp fuzz/targets.cpp)
# The longest starts first, so that no core waits for it at the end.
set_tests_properties(infer PROPERTIES COST 1)
