# The command line is tested from outside, as a user meets it. Each *_test.py is one test.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(MPIRUN mpirun)
find_program(CHROMIUM NAMES chromium chromium-browser)
find_program(GRAPHVIZ_DOT dot)
find_file(DYGRAPHS dygraph.min.js PATHS /usr/share/javascript/dygraphs)

add_library(command_line_models MODULE models.cpp)
target_link_libraries(command_line_models PRIVATE tickwork::tickwork)
target_compile_options(command_line_models PRIVATE -O0)

add_library(study_models MODULE study_models.cpp)
target_link_libraries(study_models PRIVATE tickwork::tickwork)
target_compile_options(study_models PRIVATE -O0)

add_library(debugging_models MODULE debugging_models.cpp)
target_link_libraries(debugging_models PRIVATE tickwork::tickwork)
target_compile_options(debugging_models PRIVATE -O0 -g)

add_library(twin_model MODULE twin_model.cpp)
target_link_libraries(twin_model PRIVATE tickwork::tickwork)

add_library(deadlock_model MODULE deadlock_model.cpp)
target_link_libraries(deadlock_model PRIVATE tickwork::tickwork)
target_compile_options(deadlock_model PRIVATE -O0)

if(TARGET tickwork_mpi)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI REQUIRED COMPONENTS CXX)
    add_executable(own_mpi own_mpi.cpp)
    target_link_libraries(own_mpi PRIVATE tickwork::tickwork MPI::MPI_CXX)
    target_compile_options(own_mpi PRIVATE -Wno-old-style-cast)
endif()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
if(NOT TICKWORK_SAMPLES)
    list(REMOVE_ITEM scripts samples_test.py debugging_page_test.py)
endif()
if(NOT TARGET tickwork_mpi OR NOT MPIRUN)
    list(REMOVE_ITEM scripts mpirun_test.py)
endif()
if(NOT CHROMIUM OR NOT GRAPHVIZ_DOT OR NOT DYGRAPHS)
    list(REMOVE_ITEM scripts report_test.py)
endif()
foreach(script IN LISTS scripts)
    string(REPLACE _test.py "" name ${script})
    add_test(NAME CommandLine.${name} COMMAND Python3::Interpreter -B -m unittest ${script}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(CommandLine.${name} PROPERTIES TIMEOUT 300
                         ENVIRONMENT "TICKWORK_BUILD=${PROJECT_BINARY_DIR};TICKWORK_CHROMIUM=${CHROMIUM}")
endforeach()
