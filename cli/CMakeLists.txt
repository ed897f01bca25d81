find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(voxql_cli STATIC ${sources})
target_include_directories(voxql_cli PUBLIC ${PROJECT_SOURCE_DIR})
get_property(layers GLOBAL PROPERTY VOXQL_LAYERS)
target_link_libraries(voxql_cli PUBLIC ${layers} PRIVATE CLI11::CLI11)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(voxql_cli PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(voxql_program main.cpp)
target_link_libraries(voxql_program PRIVATE voxql_cli)
set_target_properties(voxql_program PROPERTIES OUTPUT_NAME voxql RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
