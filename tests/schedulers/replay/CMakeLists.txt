tickwork_add_tests(replay_tests)
target_compile_definitions(replay_tests PRIVATE STORED_FOLDER="${tickwork_SOURCE_DIR}/tests/stored")
