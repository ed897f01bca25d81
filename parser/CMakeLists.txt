voxql_layer(parser voxql_core)
target_include_directories(voxql_parser PUBLIC ${PROJECT_SOURCE_DIR})
