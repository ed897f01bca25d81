voxql_layer(ops voxql_device)
# Nothing need refer to an operator, so a linker would leave some out if it took them from the archive.
target_link_libraries(voxql_ops INTERFACE $<TARGET_OBJECTS:voxql_ops>)
