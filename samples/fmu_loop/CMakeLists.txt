tickwork_add_fmu(room NETWORK Room SOURCES room.cpp)

add_executable(fmu_loop fmu_loop.cpp)
target_link_libraries(fmu_loop PRIVATE tickwork::main tickwork::fmi)
add_dependencies(fmu_loop room)
configure_file(omnetpp.ini . COPYONLY)

if(BUILD_TESTING)
    add_test(NAME Samples.fmu_loop COMMAND fmu_loop)
    # 16 degrees above the outside cost 100 W each.
    set_tests_properties(Samples.fmu_loop PROPERTIES
        TIMEOUT 60 PASS_REGULAR_EXPRESSION "at 21.0 degrees, with 1600 W")
endif()
