voxql_layer(passes voxql_graph)
