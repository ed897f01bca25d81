voxql_layer(graph voxql_core)
