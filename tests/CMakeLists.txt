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

foreach(layer IN LISTS layers)
  set(sources ${test_sources})
  list(FILTER sources INCLUDE REGEX "^${layer}/")
  add_executable(${layer}_test ${sources})
  target_link_libraries(${layer}_test PRIVATE test_support)
  add_test(NAME ${layer} COMMAND ${layer}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
