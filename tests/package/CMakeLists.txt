# The optional ITK header.
set(CMAKE_MESSAGE_LOG_LEVEL WARNING)
find_package(ITK REQUIRED COMPONENTS ITKCommon)
voxql_test(package ITKCommon)
target_include_directories(package_tests SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
