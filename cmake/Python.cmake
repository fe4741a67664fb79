hyperdo_require(python3-dev Python 3.11 COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "nanobind was not found. Run: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

# Outside pip, the extension goes beside the Python source, which can then be imported in place.
if(SKBUILD)
  set(extension_folder ${PROJECT_BINARY_DIR})
else()
  set(extension_folder ${PROJECT_SOURCE_DIR}/python/hyperdo)
endif()

file(GLOB python_sources CONFIGURE_DEPENDS src/python/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${python_sources})
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${extension_folder})
target_include_directories(_core PRIVATE src)
target_compile_definitions(_core PRIVATE HYPERDO_VERSION="${PROJECT_VERSION}")
target_compile_options(_core PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(_core PRIVATE hyperdo fmt::fmt)
target_compile_options(nanobind-static PRIVATE -Wno-shadow)

nanobind_add_stub(_core_stub MODULE _core OUTPUT ${extension_folder}/_core.pyi
  PYTHON_PATH ${extension_folder} DEPENDS _core)

install(TARGETS _core LIBRARY DESTINATION hyperdo COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${extension_folder}/_core.pyi DESTINATION hyperdo COMPONENT python EXCLUDE_FROM_ALL)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
