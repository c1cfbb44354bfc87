# FMI is no part of the main library, so that other programs do not load the zip and XML libraries.
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)

add_library(tickwork_fmi_import OBJECT)
file(GLOB sources CONFIGURE_DEPENDS import/*.cpp)
target_sources(tickwork_fmi_import PRIVATE ${sources})
set_target_properties(tickwork_fmi_import PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(tickwork_fmi_import PRIVATE .)
target_compile_options(tickwork_fmi_import PRIVATE -fno-semantic-interposition -fno-plt)
target_compile_definitions(tickwork_fmi_import PRIVATE TICKWORK_FMI_PLATFORM="${CMAKE_SYSTEM_PROCESSOR}-linux")
target_link_libraries(tickwork_fmi_import PRIVATE tickwork Boost::headers PkgConfig::libzip PkgConfig::pugixml)

add_library(tickwork_fmi SHARED $<TARGET_OBJECTS:tickwork_fmi_import>)
add_library(tickwork::fmi ALIAS tickwork_fmi)
target_link_libraries(tickwork_fmi PUBLIC tickwork PRIVATE PkgConfig::libzip PkgConfig::pugixml ${CMAKE_DL_LIBS})
set_target_properties(tickwork_fmi PROPERTIES
    EXPORT_NAME fmi
    INSTALL_RPATH $ORIGIN
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# An exported FMU has Tickwork inside it, from two archives of the objects that the shared libraries are made of.
get_target_property(objects tickwork SOURCES)
list(FILTER objects EXCLUDE REGEX tickwork_runner_command_line)
add_library(tickwork_static STATIC ${objects})

file(GLOB sources CONFIGURE_DEPENDS export/*.cpp)
add_library(tickwork_fmi_static STATIC ${sources} $<TARGET_OBJECTS:tickwork_fmi_import>)
target_include_directories(tickwork_fmi_static PRIVATE .
                           PUBLIC $<BUILD_INTERFACE:$<TARGET_PROPERTY:tickwork,INTERFACE_INCLUDE_DIRECTORIES>>)
target_compile_features(tickwork_fmi_static PUBLIC cxx_std_20)
target_compile_options(tickwork_fmi_static PUBLIC $<BUILD_INTERFACE:$<TARGET_PROPERTY:tickwork,INTERFACE_COMPILE_OPTIONS>>)
target_compile_definitions(tickwork_fmi_static PRIVATE TICKWORK_VERSION="${PROJECT_VERSION}"
                           PUBLIC $<$<BOOL:${TICKWORK_TRUST_GCC_COROUTINES}>:TICKWORK_TRUST_GCC_COROUTINES>)
target_link_libraries(tickwork_fmi_static PUBLIC fmt::fmt cereal::cereal Threads::Threads
    INTERFACE ${inih_LINK_LIBRARIES} ${CSV_LIBRARY} ${libzip_LINK_LIBRARIES} ${pugixml_LINK_LIBRARIES}
              ${CMAKE_DL_LIBS})

add_executable(tickwork_describe_fmu packing/describe_fmu.cpp)
target_link_libraries(tickwork_describe_fmu PRIVATE ${CMAKE_DL_LIBS})

foreach(name static fmi_static describe_fmu)
    set_target_properties(tickwork_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON LINKER_LANGUAGE CXX)
endforeach()
add_library(tickwork::static ALIAS tickwork_static)
add_library(tickwork::fmi_static ALIAS tickwork_fmi_static)
add_executable(tickwork::describe_fmu ALIAS tickwork_describe_fmu)
include(packing/add_fmu.cmake)

if(TICKWORK_INSTALL)
    install(TARGETS tickwork_fmi EXPORT tickwork)
    install(TARGETS tickwork_static tickwork_fmi_static tickwork_describe_fmu EXPORT tickwork
            ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/tickwork RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/tickwork
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(FILES packing/add_fmu.cmake packing/pack_fmu.cmake packing/exports.map
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/tickwork)
endif()
