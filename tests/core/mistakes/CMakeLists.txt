add_test(NAME Mistakes.GetAClearCompilerError COMMAND_EXPAND_LISTS
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp ${CMAKE_CXX_COMPILER}
                 -std=c++20 -Werror=unused-result $<$<STREQUAL:${CMAKE_CXX_COMPILER_ID},Clang>:-ferror-limit=0>
                 ${includeFlags})
