cmake_minimum_required(VERSION 3.25)
# ITK's CMake package needs the C language.
project(voxql VERSION 0.1.0 DESCRIPTION "A spatial model checker for medical images" LANGUAGES C CXX)

option(VOXQL_BUILD_TESTS "Build the tests, if doctest is installed" ${PROJECT_IS_TOP_LEVEL})
option(VOXQL_BUILD_EXAMPLES "Build the C++ examples in this tree" OFF)
option(VOXQL_BUILD_PYTHON "Build the Python package, as python/voxql in the build folder" OFF)

include(cmake/settings.cmake)
include(cmake/sanitizers.cmake)
include(cmake/layers.cmake)

add_subdirectory(engine)
add_subdirectory(cli)

# A wheel holds only what python/ installs.
if(NOT SKBUILD)
  include(cmake/library.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/install.cmake)
  endif()
endif()

if(VOXQL_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(VOXQL_BUILD_EXAMPLES)
  add_subdirectory(examples)
  target_compile_options(itk_pipeline PRIVATE -include ${PROJECT_SOURCE_DIR}/tests/support/itk_prelude.hpp)
endif()

if(VOXQL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
