voxql_layer(graph voxql_io voxql_parser)
voxql_embed(voxql_graph librarySources ${PROJECT_SOURCE_DIR}/specs/stdlib.imgql
            ${PROJECT_SOURCE_DIR}/specs/RegionCalculus.imgql)
