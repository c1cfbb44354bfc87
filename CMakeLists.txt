cmake_minimum_required(VERSION 3.22)
project(tickwork VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "A discrete-event simulation framework")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(TICKWORK_WERROR "Treat warnings as errors" OFF)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(cereal REQUIRED)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(PkgConfig REQUIRED)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET inih)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wnon-virtual-dtor -Wold-style-cast
                    $<$<BOOL:${TICKWORK_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict)  # GCC 12 sees overlaps inside std::string where there are none
endif()

# One shared library, so that a program and the models that it loads see one kernel and one class registry.
add_library(tickwork SHARED)
add_library(tickwork::tickwork ALIAS tickwork)
target_compile_features(tickwork PUBLIC cxx_std_20)
target_link_libraries(tickwork PUBLIC fmt::fmt cereal::cereal Threads::Threads)
target_link_options(tickwork PRIVATE LINKER:-Bsymbolic-functions)

# Compiles the calling folder into the library. It sees its own headers and those of the layers that it USES, no
# others, which keeps includes pointing one way.
function(tickwork_add_layer name)
    cmake_parse_arguments(layer "" "" "USES;LIBRARIES;EXCLUDE" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
    list(REMOVE_ITEM sources "" ${layer_EXCLUDE})
    add_library(${name} OBJECT ${sources})
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    # Fused multiply-add would make random draws differ between processors.
    target_compile_options(${name} PRIVATE -fno-semantic-interposition -fno-plt -ffp-contract=off)
    target_include_directories(${name} PUBLIC include PRIVATE .)
    target_link_libraries(${name} PUBLIC ${layer_USES} fmt::fmt cereal::cereal PRIVATE ${layer_LIBRARIES})
    target_sources(tickwork PRIVATE $<TARGET_OBJECTS:${name}>)
    target_include_directories(tickwork PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    target_link_libraries(tickwork PRIVATE ${layer_LIBRARIES})
endfunction()

add_subdirectory(config)
add_subdirectory(core)

if(PROJECT_IS_TOP_LEVEL)
    include(CTest)
    if(BUILD_TESTING)
        add_subdirectory(tests)
    endif()
endif()
