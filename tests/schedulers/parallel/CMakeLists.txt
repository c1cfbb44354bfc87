tickwork_add_tests(parallel_tests)

if(TARGET tickwork_mpi AND MPIRUN)
    add_executable(mpi_models mpi_models.cpp)
    target_link_libraries(mpi_models PRIVATE tickwork::main)
    target_compile_options(mpi_models PRIVATE -O0)
    add_test(NAME ParallelOnMpi
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/mpi_test.py ${MPIRUN} $<TARGET_FILE:mpi_models>)
    # A cost makes ctest start this long test first, so that the other cores do not wait for it at the end.
    set_tests_properties(ParallelOnMpi PROPERTIES COST 30)
else()
    tickwork_skip_test(ParallelOnMpi "it needs MPI and mpirun")
endif()
