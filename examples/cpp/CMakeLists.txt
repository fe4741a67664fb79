cmake_minimum_required(VERSION 3.25)
project(see_and_do LANGUAGES CXX)

find_package(hyperdo 0.1 REQUIRED)
add_executable(see_and_do see_and_do.cpp)
target_link_libraries(see_and_do PRIVATE hyperdo::hyperdo)

add_executable(fit_and_do fit_and_do.cpp)
target_link_libraries(fit_and_do PRIVATE hyperdo::hyperdo)
