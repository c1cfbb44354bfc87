tickwork_add_tests(selection_tests)
# Thousands of studies through the command line would take minutes, so these give the procedure its values directly.
target_include_directories(selection_tests PRIVATE ${PROJECT_SOURCE_DIR}/runner/study)
