# Each directory with a CMakeLists.txt is one layer; docs/architecture.md says which may use which.
file(GLOB layers CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(layer IN LISTS layers)
  cmake_path(GET layer PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
