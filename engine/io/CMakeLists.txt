voxql_layer(io voxql_core)

find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_package(ZLIB REQUIRED GLOBAL)
find_package(BZip2 REQUIRED GLOBAL)
find_package(JPEG REQUIRED GLOBAL)
find_package(PNG 1.6 REQUIRED GLOBAL)
find_package(pugixml REQUIRED GLOBAL)
# 4.5 has an error handler for each open file.
find_package(TIFF 4.5 REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CHARLS REQUIRED IMPORTED_TARGET GLOBAL charls>=2.2)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET GLOBAL libisal>=2.30)
# These packages report at length on optional tools that Debian ships apart.
set(CMAKE_MESSAGE_LOG_LEVEL WARNING)
# Not GLOBAL, since an ITK with its own copy of GDCM defines the same targets in the tests' folders.
find_package(GDCM REQUIRED)
# Not by pkg-config, since conda-forge's ITK overwrites OpenJPEG's file with that of an old copy.
find_package(OpenJPEG REQUIRED GLOBAL)

target_link_libraries(voxql_io PRIVATE ${DEFLATE_LIBRARY} ZLIB::ZLIB BZip2::BZip2 JPEG::JPEG PNG::PNG TIFF::TIFF)
target_link_libraries(voxql_io PRIVATE PkgConfig::ISAL pugixml::pugixml nlohmann_json::nlohmann_json)
target_link_options(voxql_io INTERFACE LINKER:--as-needed)

# Of GDCM, only its two builds of libjpeg are linked. Their headers cannot share a unit with another's.
target_include_directories(voxql_io SYSTEM PRIVATE ${GDCM_INCLUDE_DIRS} ${OPENJPEG_INCLUDE_DIRS})
target_link_libraries(voxql_io PRIVATE PkgConfig::CHARLS openjp2 gdcmjpeg12 gdcmjpeg16)
set_source_files_properties(dicom/codings/jpeg_12.cpp dicom/codings/jpeg_16.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
