# The programs land beside voxql. scripts/benchmark runs them.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(voxql_bench_support STATIC support/harness.cpp)
target_include_directories(voxql_bench_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(voxql_bench_support PUBLIC voxql_runtime)
voxql_embed(voxql_bench_support benchKernelFiles ${CMAKE_CURRENT_SOURCE_DIR} */*.cl)

add_executable(kernel_bench kernels/kernel_bench.cpp kernels/plain_loops.cpp)
target_link_libraries(kernel_bench PRIVATE voxql_bench_support)

add_executable(labelling_bench labelling/labelling_bench.cpp labelling/patterns.cpp labelling/pointer_jumping.cpp)
target_link_libraries(labelling_bench PRIVATE voxql_bench_support)

file(GLOB others CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(other IN LISTS others)
  cmake_path(GET other PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()

# They check their own values, so at small sizes they are tests too.
add_test(NAME kernel_bench COMMAND kernel_bench --scan 37x20x9 --image 41x22x13 --board 70x33)
add_test(NAME labelling_bench COMMAND labelling_bench --plane 70x45 --volume 35x20x9 --hard 40x33x10)
set_tests_properties(kernel_bench labelling_bench PROPERTIES TIMEOUT 1200)
