find_package(Iconv REQUIRED GLOBAL)
find_package(TBB 2021.5 REQUIRED GLOBAL)

voxql_layer(core fmt::fmt Threads::Threads)
target_link_libraries(voxql_core PRIVATE Iconv::Iconv TBB::tbb ${CMAKE_DL_LIBS})
target_include_directories(voxql_core PUBLIC ${PROJECT_SOURCE_DIR}/engine/include)
target_compile_definitions(voxql_core PRIVATE VOXQL_VERSION="${PROJECT_VERSION}")
