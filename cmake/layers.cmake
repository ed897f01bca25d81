# voxql_layer(NAME [DEPENDENCY]...): the static library voxql_NAME, from the sources in and under this directory.
function(voxql_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(voxql_${name} STATIC ${sources})
  foreach(dependency IN LISTS ARGN)
    if(NOT TARGET ${dependency})
      message(FATAL_ERROR "The layer ${name} cannot use ${dependency}, which does not lie below it.")
    endif()
  endforeach()
  target_link_libraries(voxql_${name} PUBLIC ${ARGN})
  # Each layer's headers are found through a folder that shows no other's, so an include that runs upward fails.
  set(view ${PROJECT_BINARY_DIR}/layers/${name}/engine)
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${name} SYMBOLIC)
  target_include_directories(voxql_${name} PUBLIC ${view})
  set_property(GLOBAL APPEND PROPERTY VOXQL_LAYERS voxql_${name})
endfunction()

# voxql_embed(TARGET FUNCTION FOLDER PATTERN...): builds those files of FOLDER into TARGET, under their paths in it, as
# `voxql::EmbeddedFiles voxql::FUNCTION()`.
function(voxql_embed target function folder)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE patterns)
  set(files "")
  foreach(pattern IN LISTS patterns)
    file(GLOB found CONFIGURE_DEPENDS ${pattern})
    list(APPEND files ${found})
  endforeach()
  set(output ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DFOLDER=${folder} "-DFILES=${files}" -DOUTPUT=${output} -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
