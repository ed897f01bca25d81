voxql_layer(ops voxql_device voxql_graph)
