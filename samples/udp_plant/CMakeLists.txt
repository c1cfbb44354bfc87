tickwork_add_sample(udp_plant)

if(BUILD_TESTING)
    add_test(NAME Samples.udp_plant
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:udp_plant> --sim-time-limit=500ms)
    set_tests_properties(Samples.udp_plant PROPERTIES
        TIMEOUT 60 PASS_REGULAR_EXPRESSION "Replayed [1-9][0-9]* outside calls.*its replay agree")
endif()
