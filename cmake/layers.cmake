# voxql_layer(NAME [DEPENDENCY]...): the static library voxql_NAME, from the sources in and under this directory.
function(voxql_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(voxql_${name} STATIC ${sources})
  target_link_libraries(voxql_${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY VOXQL_LAYERS voxql_${name})
endfunction()

# voxql_embed(TARGET FUNCTION FILE...): builds the files into TARGET, as `voxql::EmbeddedFiles voxql::FUNCTION()`.
function(voxql_embed target function)
  set(output ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} "-DFILES=${ARGN}" -DOUTPUT=${output} -P ${script}
    DEPENDS ${ARGN} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
