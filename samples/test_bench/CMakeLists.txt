add_executable(test_bench bench.cpp)
target_link_libraries(test_bench PRIVATE tickwork::tickwork)

add_executable(thermostat thermostat.cpp)
target_link_libraries(thermostat PRIVATE tickwork::main)

if(BUILD_TESTING)
    add_test(NAME Samples.test_bench COMMAND test_bench)
    set_tests_properties(Samples.test_bench PROPERTIES
        TIMEOUT 60 PASS_REGULAR_EXPRESSION "cold: heater on\na minute later: heater off\nheating: false")

    find_package(GTest REQUIRED)
    add_executable(thermostat_test thermostat_test.cpp)
    target_link_libraries(thermostat_test PRIVATE tickwork::tickwork GTest::gtest_main)
    add_test(NAME Samples.thermostat_test COMMAND thermostat_test)
endif()
