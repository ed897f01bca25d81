# Gives each test of this directory a time limit, with room for a sanitizer on a busy machine.
function(voxql_limit_tests)
  get_directory_property(tests TESTS)
  set_tests_properties(${tests} PROPERTIES TIMEOUT 1200)
endfunction()

find_package(doctest QUIET)
if(NOT doctest_FOUND)
  message(STATUS "doctest was not found, so the tests are left out")
  return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(voxql_test_support STATIC ${support_sources})
target_include_directories(voxql_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(voxql_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(voxql_test_support PUBLIC doctest::doctest voxql_core)

# voxql_test(NAME [LIBRARY]...): the doctest program NAME_tests, from the sources in and under this directory.
function(voxql_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE voxql_test_support ${ARGN})
  # Optimising doctest's macros takes far longer than running them.
  target_compile_options(${name}_tests PRIVATE -Og)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_tests)
  cmake_language(DEFER CALL voxql_limit_tests)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
