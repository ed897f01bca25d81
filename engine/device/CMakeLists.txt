find_package(OpenCL REQUIRED)
find_library(VOXQL_DEFLATE_LIBRARY deflate REQUIRED)

voxql_layer(device voxql_core)
target_link_libraries(voxql_device PRIVATE OpenCL::OpenCL ${VOXQL_DEFLATE_LIBRARY})

voxql_embed(voxql_device kernelFiles ${PROJECT_SOURCE_DIR}/kernels */*.cl)