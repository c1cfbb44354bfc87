# Builds the calling folder's sources into a program of the folder's name.
function(tickwork_add_sample name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE tickwork::main)
endfunction()

file(GLOB samples CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(sample IN LISTS samples)
    cmake_path(GET sample PARENT_PATH folder)
    file(GLOB sources ${folder}/*.cpp)
    set(waits "")
    foreach(source IN LISTS sources)
        file(STRINGS ${source} lines REGEX co_await)
        string(APPEND waits "${lines}")
    endforeach()
    if(NOT processesAreRefused OR waits STREQUAL "")
        add_subdirectory(${folder})
    endif()
endforeach()

# What demo.sh runs.
add_custom_target(demo_programs)
add_dependencies(demo_programs tickwork_program tictoc line)
