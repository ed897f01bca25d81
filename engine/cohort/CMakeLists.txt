find_package(OpenSSL REQUIRED COMPONENTS Crypto)

voxql_layer(cohort voxql_core voxql_io voxql_language voxql_page voxql_parser voxql_report voxql_runtime)
target_link_libraries(voxql_cohort PRIVATE OpenSSL::Crypto)
