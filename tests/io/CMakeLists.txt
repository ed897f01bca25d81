# The files that the tests read, which are also the fuzzer's seeds.
file(GLOB sample_sources CONFIGURE_DEPENDS samples/*.cpp)
add_library(voxql_image_samples STATIC ${sample_sources})
target_include_directories(voxql_image_samples PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(voxql_image_samples PUBLIC voxql_core PRIVATE ZLIB::ZLIB BZip2::BZip2 JPEG::JPEG TIFF::TIFF)
target_compile_options(voxql_image_samples PRIVATE -Og)

set(CMAKE_MESSAGE_LOG_LEVEL WARNING)
find_package(ITK REQUIRED COMPONENTS ITKIOBMP ITKIOGDCM ITKIOJPEG ITKIOMeta ITKIONIFTI ITKIONRRD ITKIOPNG ITKIOTIFF)
voxql_test(io voxql_io voxql_image_samples ${ITK_LIBRARIES} gdcmMSFF)
target_include_directories(io_tests SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
