# A project by itself:  cmake -S examples -B b -DCMAKE_PREFIX_PATH=PREFIX && cmake --build b && ctest --test-dir b
cmake_minimum_required(VERSION 3.16)
# ITK's CMake package needs the C language.
project(voxql_examples LANGUAGES C CXX)
enable_testing()

if(NOT TARGET voxql::voxql)
  find_package(voxql REQUIRED)
endif()

function(add_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE voxql::voxql ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
endfunction()

add_example(buffer_to_mask)
add_example(region_table)
add_example(tune_threshold)

# Debian's ITK reports at length on tools that it ships apart.
set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
find_package(ITK QUIET COMPONENTS ITKImageIntensity ITKImageSources)
if(ITK_FOUND)
  add_example(itk_pipeline ITKCommon)
  target_include_directories(itk_pipeline SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
else()
  message(NOTICE "ITK was not found, so itk_pipeline is left out")
endif()
