# `./dev bench` builds this folder as a user would build a model: on its own, against an installed Tickwork.
# As a part of Tickwork's build it adds the checksum test, and its programs are there for the linter only.
cmake_minimum_required(VERSION 3.22)
project(tickwork_benchmarks LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
    find_package(tickwork REQUIRED)
else()
    tickwork_add_tests(workload_tests)
    target_sources(workload_tests PRIVATE workloads/workloads.cpp processes/processes.cpp)
    target_include_directories(workload_tests PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(workload_tests PRIVATE BENCHMARKS_FOLDER="${PROJECT_SOURCE_DIR}")
endif()

function(add_benchmark name library)
    add_executable(bench_${name} ${ARGN})
    target_compile_features(bench_${name} PRIVATE cxx_std_20)
    target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(bench_${name} PRIVATE ${library})
    set_target_properties(bench_${name} PROPERTIES
        OUTPUT_NAME ${name} EXCLUDE_FROM_ALL $<NOT:$<BOOL:${PROJECT_IS_TOP_LEVEL}>>)
endfunction()

# Each subfolder with sources is one program of its name. It gets the runner's main unless it has its own.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} */*.cpp)
list(TRANSFORM sources REPLACE /.* "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders ns3 systemc)
foreach(folder IN LISTS folders)
    file(GLOB sources ${folder}/*.cpp)
    add_benchmark(${folder} tickwork::main ${sources})
endforeach()
target_link_libraries(bench_fmu_step PRIVATE tickwork::fmi)

# ns3/x.cpp is the program ns3_x.
find_library(NS3_CORE ns3-core)
if(NS3_CORE)
    file(GLOB sources ns3/*.cpp)
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM name)
        add_benchmark(ns3_${name} ${NS3_CORE} ${source})
    endforeach()
    target_link_libraries(bench_ns3_chain PRIVATE ns3-network ns3-point-to-point)
    target_link_libraries(bench_ns3_sensor_field PRIVATE ns3-network ns3-lr-wpan ns3-mobility ns3-propagation ns3-spectrum)
endif()

find_library(SYSTEMC systemc)
if(SYSTEMC)
    add_benchmark(systemc_processes ${SYSTEMC} systemc/processes.cpp)
    # A program must tell SystemC which language version the library was built for, and Debian's is C++17.
    target_compile_definitions(bench_systemc_processes PRIVATE SC_CPLUSPLUS=201703L)
endif()

if(PROJECT_IS_TOP_LEVEL)
    foreach(sample clinic routers sensor_field)
        add_benchmark(${sample} tickwork::main ../../samples/${sample}/${sample}.cpp)
    endforeach()
    add_library(probe MODULE ../parts/fmi/probe_fmu.cpp)
    target_compile_features(probe PRIVATE cxx_std_20)
    # The workloads once more, as a library for `tickwork -l`.
    add_library(workloads MODULE workloads/workloads.cpp)
    target_link_libraries(workloads PRIVATE tickwork::tickwork)
    get_target_property(program tickwork::program LOCATION)
    file(CREATE_LINK ${program} ${PROJECT_BINARY_DIR}/tickwork SYMBOLIC)
endif()
