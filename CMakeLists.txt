cmake_minimum_required(VERSION 3.25)
# ITK's CMake package needs the C language.
project(voxql VERSION 0.1.0 DESCRIPTION "A spatial model checker for medical images" LANGUAGES C CXX)

option(VOXQL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/settings.cmake)
include(cmake/layers.cmake)

add_subdirectory(parser)
add_subdirectory(engine)
add_subdirectory(cli)

if(VOXQL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
