voxql_layer(report voxql_core)
target_link_libraries(voxql_report PRIVATE nlohmann_json::nlohmann_json)
