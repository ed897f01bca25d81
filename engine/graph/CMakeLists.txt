voxql_layer(graph voxql_ops)
