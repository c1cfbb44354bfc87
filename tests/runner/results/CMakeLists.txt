tickwork_add_tests(result_file_tests)
target_compile_definitions(result_file_tests PRIVATE STORED_RESULTS="${PROJECT_SOURCE_DIR}/tests/stored/results-3")
