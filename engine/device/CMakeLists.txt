find_package(OpenCL REQUIRED)
find_library(VOXQL_DEFLATE_LIBRARY deflate REQUIRED)

voxql_layer(device voxql_core)
target_link_libraries(voxql_device PRIVATE OpenCL::OpenCL ${VOXQL_DEFLATE_LIBRARY})

file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
voxql_embed(voxql_device kernelFiles ${kernels})
