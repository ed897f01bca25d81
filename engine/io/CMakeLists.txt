voxql_layer(io voxql_core)

find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_package(ZLIB REQUIRED GLOBAL)
find_package(BZip2 REQUIRED GLOBAL)
find_package(JPEG REQUIRED GLOBAL)
find_package(PNG 1.6 REQUIRED GLOBAL)
find_package(pugixml REQUIRED GLOBAL)
# 4.5 has an error handler for each open file.
find_package(TIFF 4.5 REQUIRED GLOBAL)
# GDCM's package reports at length on optional tools that Debian ships apart.
set(CMAKE_MESSAGE_LOG_LEVEL WARNING)
find_package(ITK REQUIRED COMPONENTS ITKIOGDCM)

# ITK_USE_FILE is left out: it would register, and so load at each start, every reader that ITK has.
target_include_directories(voxql_io SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_compile_definitions(voxql_io PRIVATE VOXQL_ITK_GDCM_LIBRARY="$<TARGET_SONAME_FILE_NAME:ITKIOGDCM>")
target_link_libraries(voxql_io PRIVATE ${CMAKE_DL_LIBS} ${ITK_LIBRARIES} ${DEFLATE_LIBRARY} ZLIB::ZLIB BZip2::BZip2 JPEG::JPEG PNG::PNG TIFF::TIFF)
target_link_libraries(voxql_io PRIVATE pugixml::pugixml nlohmann_json::nlohmann_json)
target_link_options(voxql_io INTERFACE LINKER:--as-needed)
