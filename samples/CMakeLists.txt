file(GLOB samples CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(sample IN LISTS samples)
    cmake_path(GET sample PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()

# What demo.sh runs.
add_custom_target(demo_programs)
get_directory_property(sampleFolders SUBDIRECTORIES)
if(${CMAKE_CURRENT_SOURCE_DIR}/tictoc IN_LIST sampleFolders)
    get_directory_property(tictocTargets DIRECTORY tictoc BUILDSYSTEM_TARGETS)
    add_dependencies(demo_programs tickwork_program ${tictocTargets})
endif()
