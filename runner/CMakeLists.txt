tickwork_add_layer(tickwork_runner USES tickwork_parts EXCLUDE main.cpp
                   LIBRARIES Boost::program_options nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(tickwork_runner PRIVATE TICKWORK_VERSION="${PROJECT_VERSION}")

# The report's styles and script are compiled in, so that a program needs no file beside it.
set(scripts elements.js axes.js painter.js plots.js chart.js page.js)
list(TRANSFORM scripts PREPEND report/page/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/report.css ${scripts})
file(READ report/page/report.css reportStyles)
foreach(script IN LISTS scripts)
    file(READ ${script} text)
    string(APPEND reportScript "${text}")
endforeach()
configure_file(report/page_files.h.in page_files.h @ONLY)
# So is the script for gdb.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS debugging/enter_handler.py)
file(READ debugging/enter_handler.py enterHandlerScript)
configure_file(debugging/gdb_script.h.in gdb_script.h @ONLY)
target_include_directories(tickwork_runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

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
