voxql_test(parser voxql_parser)
