tickwork_add_tests(checkpoint_tests)
target_compile_definitions(checkpoint_tests PRIVATE STORED_FOLDER="${tickwork_SOURCE_DIR}/tests/stored/checkpoint-1")

# For the tests of the command line.
add_library(town_model MODULE town_model.cpp)
target_link_libraries(town_model PRIVATE tickwork::tickwork)
target_compile_options(town_model PRIVATE -O0)
