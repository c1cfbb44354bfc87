# The script by which tickwork_add_fmu turns a linked binary into an archive.
cmake_minimum_required(VERSION 3.22)
file(REMOVE_RECURSE ${folder} ${archive})
set(binaries ${folder}/binaries/${platform})
file(COPY ${binary} DESTINATION ${binaries})
file(COPY ${resources} DESTINATION ${folder}/resources FOLLOW_SYMLINK_CHAIN)
file(MAKE_DIRECTORY ${folder}/resources)
if(ini)
    file(COPY_FILE ${ini} ${folder}/resources/model.ini)
endif()

# The FMU brings every library that it needs, but for the runtimes of C and C++.
file(GET_RUNTIME_DEPENDENCIES MODULES ${binary} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|[a-z]+san)\\.so")
foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    file(COPY_FILE ${library} ${binaries}/${name})
endforeach()

execute_process(COMMAND ${describe} ${binaries}/${identifier}.so ${version} ${identifier} ${folder}/resources
                        ${folder}/modelDescription.xml
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} -E tar cf ${archive} --format=zip modelDescription.xml binaries resources
                WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${folder})
