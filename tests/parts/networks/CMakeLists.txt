tickwork_add_tests(network_tests)

add_test(NAME Link.ARateWithoutALengthIsACompileError COMMAND_EXPAND_LISTS
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -c ${CMAKE_CURRENT_SOURCE_DIR}/without_length.cpp ${includeFlags})
set_tests_properties(Link.ARateWithoutALengthIsACompileError PROPERTIES
                     PASS_REGULAR_EXPRESSION "error: [^\n]*a link with a data rate needs its messages to have")
