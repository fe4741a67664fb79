include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(hwy)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_dependency(LBFGS)
find_dependency(TBB)
find_dependency(ZLIB)

include(${CMAKE_CURRENT_LIST_DIR}/hyperdoTargets.cmake)
