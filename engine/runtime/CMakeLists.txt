voxql_layer(runtime voxql_passes voxql_io voxql_report)
