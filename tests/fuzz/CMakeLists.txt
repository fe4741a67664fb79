# The libFuzzer program that scripts/fuzz runs. The ordinary build does not read this file.
cmake_minimum_required(VERSION 3.25)
project(fuzzer LANGUAGES CXX)

set(CMAKE_UNITY_BUILD ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-O1 -g1 -Wno-deprecated-declarations -D_GLIBCXX_ASSERTIONS
  -fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined,fuzzer)
add_subdirectory(../.. hyperdo EXCLUDE_FROM_ALL)

# Only the layers that reading and a query run through. Coverage of the readers guides the search;
# the engine is checked by the sanitizers too, but is left unoptimised to compile quickly.
get_target_property(sources hyperdo SOURCES)
set(guiding ${sources})
list(FILTER guiding INCLUDE REGEX "/src/((graph|data|model|io)/[^/]*|analysis/network_template.cpp)$")
list(FILTER sources INCLUDE REGEX "/src/(core|table|infer)/[^/]*$")
add_library(guiding OBJECT ${guiding})
foreach(source IN LISTS guiding)
  string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" layer ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${layer})
endforeach()
set_target_properties(guiding PROPERTIES UNITY_BUILD_MODE GROUP)
target_include_directories(guiding PUBLIC $<TARGET_PROPERTY:hyperdo,INCLUDE_DIRECTORIES>)
target_link_libraries(guiding PUBLIC hyperdo)
target_compile_options(guiding PRIVATE -fsanitize=fuzzer-no-link)
set_target_properties(hyperdo PROPERTIES SOURCES "${sources}")
target_compile_options(hyperdo PRIVATE -O0)

add_executable(fuzzer fuzzer.cpp targets.cpp seeds.cpp)
target_include_directories(fuzzer PRIVATE ..)
target_link_libraries(fuzzer PRIVATE guiding)
target_compile_options(fuzzer PRIVATE -O0)
