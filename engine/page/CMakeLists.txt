find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_library(DEFLATE_LIBRARY deflate REQUIRED)

voxql_layer(page voxql_core voxql_io voxql_report)
target_link_libraries(voxql_page PRIVATE OpenSSL::Crypto ${DEFLATE_LIBRARY})

voxql_embed(voxql_page pageAssets ${CMAKE_CURRENT_SOURCE_DIR}/assets *)