# Each page is a test, which compiles its examples against this build.
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/*.md
     ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/samples/*.md ${PROJECT_SOURCE_DIR}/samples/*/*.md)
separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
get_target_property(options tickwork INTERFACE_COMPILE_OPTIONS)
if(options)
    list(APPEND flags ${options})
endif()
set(compile
    ${CMAKE_CXX_COMPILER} ${flags} -O0 -std=c++20 -pthread example.cpp -o example ${includeFlags}
    $<TARGET_LINKER_FILE:tickwork::main> $<TARGET_LINKER_FILE:tickwork> $<TARGET_LINKER_FILE:fmt::fmt>
    -Wl,-rpath,$<TARGET_FILE_DIR:tickwork>)
set(librariesOf_docs/fmi.md $<TARGET_LINKER_FILE:tickwork::fmi>)
foreach(page IN LISTS pages)
    add_test(NAME Docs.${page} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_page.py ${page} ${compile}
             ${librariesOf_${page}} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND_EXPAND_LISTS)
    set_tests_properties(Docs.${page} PROPERTIES TIMEOUT 300)
endforeach()

add_test(NAME Docs.TheCheckFindsFaults COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_page_test.py)
