find_package(GTest REQUIRED)
include(GoogleTest)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(MPIRUN mpirun)

# For the tests that run the compiler themselves, with COMMAND_EXPAND_LISTS.
set(includeFlags "-I$<JOIN:$<TARGET_PROPERTY:tickwork,INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>")

# The programs that have a suite with "Threads" in its name. Those suites also run under ThreadSanitizer.
add_custom_target(programs_with_threads)

# What every test program is compiled with.
add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_settings INTERFACE tickwork::tickwork GTest::gmock GTest::gtest_main)
# Tests check behaviour, not speed, and compile three times as fast without optimisation. GoogleTest's typed-test macros
# leave out a variadic argument, which C++20 allows and Clang 14 warns of.
target_compile_options(test_settings INTERFACE -O0 $<$<CXX_COMPILER_ID:Clang>:-Wno-gnu-zero-variadic-macro-arguments>)

if(TARGET tickwork_common_headers)
    add_library(test_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cpp)
    target_link_libraries(test_headers PRIVATE test_settings)
    target_precompile_headers(test_headers PRIVATE <filesystem> <fstream> <random> <thread> <gmock/gmock.h>
                              <tickwork/tickwork.h>)
endif()

# Builds the *_test.cpp files of the calling folder into one program.
function(tickwork_add_tests name)
    file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE test_settings)
    if(TARGET test_headers)
        target_precompile_headers(${name} REUSE_FROM test_headers)
    endif()
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 120)
    foreach(source IN LISTS sources)
        file(STRINGS ${source} threadSuites REGEX "TEST[A-Z_]*\\([A-Za-z0-9]*Threads")
        if(threadSuites)
            add_dependencies(programs_with_threads ${name})
        endif()
    endforeach()
endfunction()

# Builds SOURCE into a library for `tickwork -l`. Further arguments are for the compiler.
function(tickwork_add_test_models name source)
    add_library(${name} MODULE ${source})
    target_link_libraries(${name} PRIVATE tickwork::tickwork)
    target_compile_options(${name} PRIVATE -O0 ${ARGN})
endfunction()

# Stands in for a test that cannot run here, so that ctest lists it as skipped.
function(tickwork_skip_test name reason)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

file(GLOB_RECURSE suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM suites ${CMAKE_CURRENT_LIST_FILE} ${CMAKE_CURRENT_SOURCE_DIR}/package/project/CMakeLists.txt)
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
