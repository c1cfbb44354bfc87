tickwork_add_sample(gateway)

if(BUILD_TESTING)
    add_test(NAME Samples.gateway COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:gateway>)
    set(failure "nobody has asked for the answer")
    set_tests_properties(Samples.gateway PROPERTIES TIMEOUT 90 PASS_REGULAR_EXPRESSION
        "${failure}.*== The recording.*12 V[^\n]* to client 3.*== Its replay.*${failure}.*client 3 gets \"3 A.*It passes")
endif()
