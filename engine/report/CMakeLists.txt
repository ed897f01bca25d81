voxql_layer(report voxql_core nlohmann_json::nlohmann_json)
