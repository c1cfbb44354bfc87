set(compile ${CMAKE_CXX_COMPILER} -std=c++20 -Werror=unused-result -Werror=unused-value ${includeFlags})
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    list(APPEND compile -ferror-limit=0)
endif()
add_test(NAME Mistakes.GetAClearCompilerError COMMAND_EXPAND_LISTS
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp ${compile})
