# tickwork_add_fmu(target NETWORK Name SOURCES files... [INI file] [RESOURCES files...] [FMI_VERSION 2|3])
#
# Packs a registered network as <target>.fmu in the current build folder. The target is the FMU's binary, and takes
# include folders and libraries as any other does.
function(tickwork_add_fmu target)
    cmake_parse_arguments(PARSE_ARGV 1 fmu "" "NETWORK;INI;FMI_VERSION" "SOURCES;RESOURCES")
    if(NOT fmu_NETWORK OR NOT fmu_SOURCES OR fmu_UNPARSED_ARGUMENTS OR NOT "${fmu_FMI_VERSION}" MATCHES "^[23]?$")
        message(FATAL_ERROR "usage: tickwork_add_fmu(target NETWORK Name SOURCES files... [INI file] "
                            "[RESOURCES files...] [FMI_VERSION 2|3])")
    endif()
    set(platform linux64)
    if(NOT fmu_FMI_VERSION STREQUAL 2)
        set(fmu_FMI_VERSION 3)
        set(platform ${CMAKE_SYSTEM_PROCESSOR}-linux)
    endif()
    string(MAKE_C_IDENTIFIER ${target} identifier)
    set(work ${CMAKE_CURRENT_BINARY_DIR}/${target}.dir)
    set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    set(ini "")
    if(fmu_INI)
        cmake_path(ABSOLUTE_PATH fmu_INI OUTPUT_VARIABLE ini)
    endif()
    set(resources "")
    foreach(resource IN LISTS fmu_RESOURCES)
        cmake_path(ABSOLUTE_PATH resource)
        list(APPEND resources ${resource})
    endforeach()

    file(CONFIGURE OUTPUT ${work}/network_name.cpp @ONLY CONTENT [[
namespace tickwork::fmi {
extern const char* const exportedNetwork = "@fmu_NETWORK@";
}
]])
    add_library(${target} MODULE ${fmu_SOURCES} ${work}/network_name.cpp)
    # All of the kernel is linked, as its options and classes register themselves. The loader looks for the other
    # libraries beside the binary, and with the old kind of tag also for those that they need in turn.
    target_link_libraries(${target} PRIVATE
        -Wl,--whole-archive $<TARGET_FILE:tickwork::static> -Wl,--no-whole-archive tickwork::fmi_static)
    add_dependencies(${target} tickwork::static tickwork::describe_fmu)
    target_link_options(${target} PRIVATE LINKER:--as-needed,--disable-new-dtags,--undefined=tickworkWriteDescription
        LINKER:--undefined=fmi2GetVersion,--undefined=fmi3GetVersion "LINKER:--version-script=${here}/exports.map"
        $<$<CONFIG:Release>:LINKER:--strip-all>)
    if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=.*address")
        # The tables that Tickwork keeps for the life of a process would look like leaks once the binary is unloaded.
        target_link_options(${target} PRIVATE LINKER:-z,nodelete)
    endif()
    set_target_properties(${target} PROPERTIES
        PREFIX "" OUTPUT_NAME ${identifier} LIBRARY_OUTPUT_DIRECTORY ${work} BUILD_RPATH $ORIGIN
        LINK_DEPENDS "${ini};${resources};${here}/pack_fmu.cmake")
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM BYPRODUCTS ${target}.fmu COMMAND ${CMAKE_COMMAND}
        -Dbinary=$<TARGET_FILE:${target}> -Dversion=${fmu_FMI_VERSION} -Didentifier=${identifier} -Dplatform=${platform}
        "-Dini=${ini}" "-Dresources=${resources}" -Ddescribe=$<TARGET_FILE:tickwork::describe_fmu>
        -Dfolder=${work}/contents -Darchive=${CMAKE_CURRENT_BINARY_DIR}/${target}.fmu -P ${here}/pack_fmu.cmake)
endfunction()
