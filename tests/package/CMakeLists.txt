function(add_package_test name script)
    add_test(NAME Package.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
    set(tools CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR} CXX=${CMAKE_CXX_COMPILER})
    set(flags CXXFLAGS=${CMAKE_CXX_FLAGS} LDFLAGS=${CMAKE_EXE_LINKER_FLAGS})
    set_tests_properties(Package.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${tools};${flags}")
endfunction()

if(TICKWORK_INSTALL)
    add_package_test(AUsersProjectRunsAgainstAnInstallation installed.sh ${PROJECT_BINARY_DIR})
endif()
add_package_test(FetchContentAddsNoTestsAndLeaksNoFlags fetched.sh ${PROJECT_SOURCE_DIR})

# Only so that the linter sees these sources.
add_library(package_project OBJECT EXCLUDE_FROM_ALL project/line.cpp project/counting.cpp)
target_link_libraries(package_project PRIVATE tickwork::tickwork)
