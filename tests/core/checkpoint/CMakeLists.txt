tickwork_add_tests(checkpoint_tests)
target_compile_definitions(checkpoint_tests PRIVATE STORED_FOLDER="${tickwork_SOURCE_DIR}/tests/stored")

# For the tests of the command line.
tickwork_add_test_models(town_model town_model.cpp)
