voxql_test(graph voxql_graph)
target_compile_definitions(graph_tests PRIVATE VOXQL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
