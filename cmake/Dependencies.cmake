# Finds a package, or stops with the command that installs it.
macro(hyperdo_require debian_package name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "${name} was not found. On Debian: sudo apt-get install ${debian_package}")
  endif()
endmacro()

hyperdo_require(libboost1.81-dev Boost 1.81 CONFIG)
hyperdo_require(libfmt-dev fmt)
hyperdo_require(libhwy-dev hwy)
hyperdo_require(nlohmann-json3-dev nlohmann_json)
hyperdo_require(libtbb-dev TBB)
hyperdo_require(zlib1g-dev ZLIB)
