add_library(probe_fmu MODULE probe_fmu.cpp)
tickwork_add_fmu(depot3 NETWORK Depot SOURCES depot.cpp INI depot.ini RESOURCES times.ini)
tickwork_add_fmu(depot2 NETWORK Depot SOURCES depot.cpp INI depot.ini RESOURCES times.ini FMI_VERSION 2)

tickwork_add_tests(fmi_tests)
pkg_check_modules(zipForTests REQUIRED IMPORTED_TARGET libzip)
target_link_libraries(fmi_tests PRIVATE tickwork::fmi PkgConfig::zipForTests)
add_dependencies(fmi_tests probe_fmu depot2 depot3)
target_compile_definitions(fmi_tests PRIVATE
    PLATFORM="${CMAKE_SYSTEM_PROCESSOR}-linux" PROBE_BINARY="$<TARGET_FILE:probe_fmu>"
    DEPOT_2="${CMAKE_CURRENT_BINARY_DIR}/depot2.fmu" DEPOT_3="${CMAKE_CURRENT_BINARY_DIR}/depot3.fmu")
foreach(target probe_fmu depot2 depot3)
    target_compile_options(${target} PRIVATE -O0)
endforeach()

# FMPy and PythonFMU are in the folder that .ci/run installs them to. Their Python cannot load a sanitized FMU.
set(toolsPython ${PROJECT_SOURCE_DIR}/build/fmi-tools/bin/python)
if(EXISTS ${toolsPython} AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
    add_test(NAME Fmi.OtherTools COMMAND ${toolsPython} -B ${CMAKE_CURRENT_SOURCE_DIR}/other_tools_test.py)
    set_tests_properties(Fmi.OtherTools PROPERTIES TIMEOUT 300
        ENVIRONMENT "TICKWORK=$<TARGET_FILE:tickwork::program>;CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=-O0")
else()
    tickwork_skip_test(Fmi.OtherTools "it needs FMPy and PythonFMU in build/fmi-tools, and a build without sanitizers")
endif()
