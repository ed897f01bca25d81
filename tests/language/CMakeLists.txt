voxql_test(language voxql_language)
target_compile_definitions(language_tests PRIVATE VOXQL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
