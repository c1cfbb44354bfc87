# Compilers go wrong in different ways with and without optimisation.
foreach(variant AsBuilt Unoptimised)
    add_executable(probes_${variant} probes.cpp)
    target_link_libraries(probes_${variant} PRIVATE tickwork::tickwork)
    add_test(NAME Compiler.PassesTheProbes${variant} COMMAND probes_${variant})
endforeach()
target_compile_options(probes_Unoptimised PRIVATE -O0)

add_test(NAME Compiler.GccBuildsHandlersAndRefusesProcesses COMMAND_EXPAND_LISTS
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/with_gcc.sh $<TARGET_FILE:tickwork::program> ${PROJECT_SOURCE_DIR}/samples
                 ${includeFlags})
set_tests_properties(Compiler.GccBuildsHandlersAndRefusesProcesses PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)

# A sanitizer's runtime has to be in the program from its start.
add_test(NAME Compiler.TheLibraryCanBeLoadedLate
         COMMAND Python3::Interpreter -c "import ctypes, sys; ctypes.CDLL(sys.argv[1])" $<TARGET_FILE:tickwork>)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
    set_tests_properties(Compiler.TheLibraryCanBeLoadedLate PROPERTIES DISABLED TRUE)
endif()
