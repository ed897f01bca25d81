voxql_layer(passes voxql_ops)
