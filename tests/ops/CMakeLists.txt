voxql_test(ops voxql_runtime)
# The plain loops that give the right values are brute force.
target_compile_options(ops_tests PRIVATE -O1)

add_test(NAME ops_gpu_shape COMMAND ops_tests)
# Compiling the integer forms for every type takes minutes, and refusing an argument needs no capability.
add_test(NAME ops_modest COMMAND ops_tests "--test-case-exclude=a bad argument*,*for each type")
set_tests_properties(ops_modest PROPERTIES ENVIRONMENT
  "VOXQL_TEST_SMALL=1;VOXQL_KERNEL_SHAPE=gpu;VOXQL_WITHOUT=doubles,division,denormals,atomics64,local-memory,wide-groups")
set_tests_properties(ops PROPERTIES ENVIRONMENT VOXQL_KERNEL_SHAPE=cpu)
set_tests_properties(ops_gpu_shape PROPERTIES ENVIRONMENT VOXQL_KERNEL_SHAPE=gpu)
