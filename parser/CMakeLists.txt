voxql_layer(parser voxql_core)

find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
target_include_directories(voxql_parser SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(voxql_parser PRIVATE ${UTF8PROC_LIBRARY})
