add_executable(lock_step lock_step.cpp)
target_link_libraries(lock_step PRIVATE tickwork::tickwork)

if(BUILD_TESTING)
    add_test(NAME Samples.lock_step COMMAND lock_step)
    set_tests_properties(Samples.lock_step PROPERTIES
        PASS_REGULAR_EXPRESSION "t=75s: heater on at 19.7 degrees\nt=135s: heater off at 20.7 degrees")
endif()
