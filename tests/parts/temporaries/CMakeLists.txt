# Compilers go wrong in different ways with and without optimisation.
foreach(variant AsBuilt Unoptimised)
    add_executable(temporaries_${variant} temporaries.cpp)
    target_link_libraries(temporaries_${variant} PRIVATE tickwork::tickwork)
    add_test(NAME Temporaries.SurviveAWait${variant} COMMAND temporaries_${variant})
endforeach()
target_compile_options(temporaries_Unoptimised PRIVATE -O0)
