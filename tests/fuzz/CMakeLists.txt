if(NOT VOXQL_FUZZ)
  return()
endif()

# Each NAME_fuzzer.cpp becomes the program tests/NAME_fuzzer. The image readers' one needs voxql_io, the others voxql_language.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE $<IF:$<STREQUAL:${name},image_fuzzer>,voxql_io,voxql_language>)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()

# The seeds of the image fuzzer are the files that tests/io makes, written to tests/seeds/image as it is built.
target_link_libraries(image_fuzzer PRIVATE ZLIB::ZLIB)
add_executable(image_seeds image_seeds.cpp)
target_include_directories(image_seeds PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(image_seeds PRIVATE voxql_image_samples)
add_custom_command(TARGET image_seeds POST_BUILD COMMAND image_seeds ${PROJECT_BINARY_DIR}/tests/seeds/image VERBATIM)
add_dependencies(image_fuzzer image_seeds)
