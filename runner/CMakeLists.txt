# Each folder sees the public and private headers of those before it, and none of those after it.
set(librariesOf_system ${CMAKE_DL_LIBS})
set(librariesOf_report nlohmann_json::nlohmann_json)
set(librariesOf_control nlohmann_json::nlohmann_json)
set(librariesOf_view nlohmann_json::nlohmann_json)
set(librariesOf_command_line Boost::program_options)
set(below tickwork_parts)
foreach(folder system text results study report control debugging view batch command_line)
    tickwork_add_layer(tickwork_runner_${folder} FOLDER ${folder} USES ${below}
                       LIBRARIES Boost::headers ${librariesOf_${folder}})
    # The build folder has the headers that are generated below.
    target_include_directories(tickwork_runner_${folder} PRIVATE ${earlierFolders} ${CMAKE_CURRENT_BINARY_DIR})
    set(below tickwork_runner_${folder})
    list(APPEND earlierFolders ${folder})
endforeach()
target_compile_definitions(tickwork_runner_command_line PRIVATE TICKWORK_VERSION="${PROJECT_VERSION}")

include(report/embed_page.cmake)
set(reportFiles report.css study.js result_plots.js study_plots.js activity_plots.js network.js page.js)
list(TRANSFORM reportFiles PREPEND report/page/)
tickwork_embed_page(tickwork_runner_report report ${tickworkChartFiles} ${reportFiles})
set(viewFiles view.css format.js event_store.js sources.js diagram.js cards.js traffic.js plane.js network_canvas.js
              inspector.js event_panels.js live_charts.js controls.js app.js)
list(TRANSFORM viewFiles PREPEND view/page/)
tickwork_embed_page(tickwork_runner_view view ${tickworkChartFiles} ${viewFiles})
# The view loads libmicrohttpd when it starts, so the build takes only the header.
pkg_check_modules(microhttpd REQUIRED libmicrohttpd>=0.9.73)
target_include_directories(tickwork_runner_view SYSTEM PRIVATE ${microhttpd_INCLUDE_DIRS})
# The script for gdb is compiled in too.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS debugging/enter_handler.py)
file(READ debugging/enter_handler.py enterHandlerScript)
configure_file(debugging/gdb_script.h.in gdb_script.h @ONLY)

include(command_line/model_flags.cmake)

# tickwork::main turns a model's sources into a program.
add_library(tickwork_main STATIC main.cpp)
add_library(tickwork::main ALIAS tickwork_main)
target_link_libraries(tickwork_main PUBLIC tickwork::tickwork)
set_target_properties(tickwork_main PROPERTIES
    EXPORT_NAME main POSITION_INDEPENDENT_CODE ON ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The `tickwork` program is the same runner with no model linked in.
add_executable(tickwork_program main.cpp)
add_executable(tickwork::program ALIAS tickwork_program)
target_link_libraries(tickwork_program PRIVATE tickwork::tickwork)
set_target_properties(tickwork_program PROPERTIES
    EXPORT_NAME program OUTPUT_NAME tickwork RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(TICKWORK_INSTALL)
    install(TARGETS tickwork_main tickwork_program EXPORT tickwork)
endif()
