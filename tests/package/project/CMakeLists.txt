cmake_minimum_required(VERSION 3.22)
project(line LANGUAGES CXX)

if(FETCH_TICKWORK_FROM)
    include(FetchContent)
    FetchContent_Declare(tickwork SOURCE_DIR ${FETCH_TICKWORK_FROM})
    FetchContent_MakeAvailable(tickwork)
else()
    find_package(tickwork REQUIRED)
endif()

add_executable(line line.cpp)
target_link_libraries(line PRIVATE tickwork::main)

add_library(line_model SHARED line.cpp)
target_link_libraries(line_model PRIVATE tickwork::tickwork)

add_library(counting SHARED counting.cpp)
target_link_libraries(counting PRIVATE tickwork::tickwork)

tickwork_add_fmu(line_fmu NETWORK Line SOURCES line.cpp INI omnetpp.ini)
target_link_libraries(line PRIVATE tickwork::fmi)
