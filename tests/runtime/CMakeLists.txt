voxql_test(runtime voxql_runtime)
