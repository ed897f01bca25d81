if(NOT VOXQL_FUZZ)
  return()
endif()

# Each NAME_fuzzer.cpp becomes the program tests/NAME_fuzzer. The image readers' one needs voxql_io, the others voxql_graph.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE $<IF:$<STREQUAL:${name},image_fuzzer>,voxql_io,voxql_graph>)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
