voxql_layer(core fmt::fmt Threads::Threads)
target_include_directories(voxql_core PUBLIC ${PROJECT_SOURCE_DIR}/engine/include ${PROJECT_SOURCE_DIR}/engine)
target_compile_definitions(voxql_core PRIVATE VOXQL_VERSION="${PROJECT_VERSION}")
