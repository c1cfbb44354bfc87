# The style and the chart modules that all pages share, each after those that it imports.
set(tickworkChartFiles style.css elements.js dates.js axes.js marks.js painter.js gestures.js chart.js traces.js
                       pan_zoom.js)
list(TRANSFORM tickworkChartFiles PREPEND ${CMAKE_CURRENT_LIST_DIR}/charts/)

# Compiles a page's styles and JavaScript modules in, so that a program needs no file beside it. The target can then
# include NAME_files.h, which defines NAMEStyles and NAMEScript.
#
# The modules become one script, in the order given. Each keeps a scope of its own, and what it exports is visible to
# the later ones. So a module imports and exports by plain names only, and no two modules export the same name.
function(tickwork_embed_page target name)
    set(styles "")
    set(script "")
    foreach(file IN LISTS ARGN)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
        file(READ ${file} text)
        if(file MATCHES "\\.css$")
            string(APPEND styles "${text}")
            continue()
        endif()
        string(REGEX MATCHALL "\nexport (async )?[a-z]+ [A-Za-z0-9_]+" exports "\n${text}")
        list(TRANSFORM exports REPLACE ".* " "")
        foreach(export IN LISTS exports)
            if(DEFINED exporterOf_${export})
                message(FATAL_ERROR "${file} and ${exporterOf_${export}} both export ${export}; rename one")
            endif()
            set(exporterOf_${export} ${file})
        endforeach()
        list(JOIN exports ", " exports)
        string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
        string(REPLACE "\nexport " "\n" text "${text}")
        string(APPEND script "const {${exports}} = (() => {${text}return {${exports}};\n})();\n")
    endforeach()
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded_page.h.in ${name}_files.h @ONLY)
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
