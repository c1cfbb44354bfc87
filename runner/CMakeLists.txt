tickwork_add_layer(tickwork_runner USES tickwork_parts EXCLUDE main.cpp
                   LIBRARIES Boost::program_options nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(tickwork_runner PRIVATE TICKWORK_VERSION="${PROJECT_VERSION}")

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
