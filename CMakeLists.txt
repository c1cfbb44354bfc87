cmake_minimum_required(VERSION 3.22)
# Only Clang compiles processes correctly, so it is the default wherever the user has not chosen a compiler.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND NOT CMAKE_TOOLCHAIN_FILE)
    find_program(CMAKE_CXX_COMPILER NAMES clang++ c++)
endif()
project(tickwork VERSION 0.3.0 LANGUAGES CXX DESCRIPTION "A discrete-event simulation framework")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(TICKWORK_WERROR "Treat warnings as errors" OFF)
option(TICKWORK_INSTALL "Add Tickwork's files to `cmake --install`" ${PROJECT_IS_TOP_LEVEL})
option(TICKWORK_SAMPLES "Build the samples, if Tickwork is the top-level project" ON)
option(TICKWORK_TRUST_GCC_COROUTINES "Let GCC compile processes" OFF)
include(GNUInstallDirs)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
    message(FATAL_ERROR "Tickwork needs GCC 12 or later, not ${CMAKE_CXX_COMPILER_VERSION}. Choose one with CXX=g++-12.")
endif()

find_package(Threads REQUIRED)
find_package(fmt 8.1 REQUIRED)
find_package(cereal REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET inih)
# libcsv comes with no CMake or pkg-config file.
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
add_library(libcsv UNKNOWN IMPORTED)
set_target_properties(libcsv PROPERTIES IMPORTED_LOCATION ${CSV_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${CSV_INCLUDE_DIR})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
# Compiling each target as one unit makes a first build several times as fast.
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
    set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()
# Only Clang counts sign conversions as part of -Wconversion; leaving them out makes the two compilers agree.
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wshadow -Wnon-virtual-dtor
                    -Wold-style-cast $<$<BOOL:${TICKWORK_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees overlaps inside std::string, and an overflow inside fmt 9, where there are none.
    add_compile_options(-Wno-restrict -Wno-stringop-overflow)
endif()

# An installation finds its own library wherever it is moved to, and others where the build found them.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE binToLib)
list(APPEND CMAKE_INSTALL_RPATH $ORIGIN/${binToLib})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# One shared library, so that a program and the models that it loads see one kernel and one class registry.
add_library(tickwork SHARED)
add_library(tickwork::tickwork ALIAS tickwork)
target_compile_features(tickwork PUBLIC cxx_std_20)
target_link_libraries(tickwork PUBLIC fmt::fmt cereal::cereal Threads::Threads)
if(TICKWORK_TRUST_GCC_COROUTINES)
    target_compile_definitions(tickwork PUBLIC TICKWORK_TRUST_GCC_COROUTINES)
endif()
# The id tells the results of a rebuilt model from earlier ones, and not every toolchain adds one by itself.
# With `-z now`, symbols are looked up once, and not again in each run's process.
target_link_options(tickwork PRIVATE LINKER:-Bsymbolic-functions PUBLIC LINKER:-z,now INTERFACE LINKER:--build-id)
set_target_properties(tickwork PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Fused multiply-add would make random draws differ between processors.
set(layerOptions -fno-semantic-interposition -fno-plt -ffp-contract=off)

# The headers that nearly every layer needs are parsed once, unless that would defeat a compiler cache. A build with GCC
# does without, and so shows a missing include.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    file(CONFIGURE OUTPUT common_headers.cpp CONTENT "")
    add_library(tickwork_common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cpp)
    set_target_properties(tickwork_common_headers PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(tickwork_common_headers PRIVATE ${layerOptions})
    target_link_libraries(tickwork_common_headers PRIVATE fmt::fmt cereal::cereal)
    target_precompile_headers(tickwork_common_headers PRIVATE
        <algorithm> <array> <atomic> <bit> <charconv> <chrono> <cmath> <condition_variable> <coroutine> <deque>
        <filesystem> <fstream> <functional> <map> <memory> <mutex> <numeric> <optional> <random> <ranges> <set> <span>
        <sstream> <string> <thread> <unordered_map> <unordered_set> <variant> <vector>
        <cereal/cereal.hpp> <fmt/format.h>)
endif()

# Compiles FOLDER, by default the calling one, into the library. It sees its own headers and those of the layers that
# it USES, no others, which keeps includes pointing one way.
function(tickwork_add_layer name)
    cmake_parse_arguments(layer "" "FOLDER" "USES;LIBRARIES;EXCLUDE" ${ARGN})
    get_filename_component(folder ./${layer_FOLDER} ABSOLUTE)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(TRANSFORM layer_EXCLUDE PREPEND ${folder}/)
    list(REMOVE_ITEM sources "" ${layer_EXCLUDE})
    add_library(${name} OBJECT ${sources})
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${name} PRIVATE ${layerOptions})
    if(TARGET tickwork_common_headers)
        target_precompile_headers(${name} REUSE_FROM tickwork_common_headers)
    endif()
    target_include_directories(${name} PUBLIC ${folder}/include PRIVATE ${folder})
    target_link_libraries(${name} PUBLIC ${layer_USES} fmt::fmt cereal::cereal PRIVATE ${layer_LIBRARIES})
    target_sources(tickwork PRIVATE $<TARGET_OBJECTS:${name}>)
    target_include_directories(tickwork PUBLIC $<BUILD_INTERFACE:${folder}/include>)
    target_link_libraries(tickwork PRIVATE ${layer_LIBRARIES})
    if(TICKWORK_INSTALL AND EXISTS ${folder}/include)
        install(DIRECTORY ${folder}/include/ TYPE INCLUDE)
    endif()
endfunction()

add_subdirectory(config)
add_subdirectory(core)
add_subdirectory(schedulers)
add_subdirectory(parts)
add_subdirectory(runner)
add_subdirectory(parts/fmi)
add_subdirectory(python)

if(TICKWORK_INSTALL)
    include(CMakePackageConfigHelpers)
    set(packageFolder ${CMAKE_INSTALL_LIBDIR}/cmake/tickwork)
    install(TARGETS tickwork EXPORT tickwork INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT tickwork NAMESPACE tickwork:: FILE tickwork-targets.cmake DESTINATION ${packageFolder})
    file(CONFIGURE OUTPUT tickwork-config.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(cereal)
include(${CMAKE_CURRENT_LIST_DIR}/tickwork-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/add_fmu.cmake)
]])
    write_basic_package_version_file(tickwork-config-version.cmake COMPATIBILITY SameMinorVersion)
    install(FILES ${PROJECT_BINARY_DIR}/tickwork-config.cmake ${PROJECT_BINARY_DIR}/tickwork-config-version.cmake
            DESTINATION ${packageFolder})

    # Paths count from the file itself, so that the installation can be moved. The linker takes main from the static
    # library only for a program that has none.
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
               OUTPUT_VARIABLE libToInclude)
    file(CONFIGURE OUTPUT tickwork.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@libToInclude@

Name: Tickwork
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Requires: fmt
Cflags: -std=c++20 -pthread -I${includedir}
Libs: -Wl,--build-id,-z,now -L${libdir} -Wl,-rpath,${libdir} -ltickwork_main -ltickwork -pthread
]])
    install(FILES ${PROJECT_BINARY_DIR}/tickwork.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(CTest)
    if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=.*undefined")
        # With this one check of UBSan, Clang 14 fails to compile a coroutine that is inline or a template.
        target_compile_options(tickwork INTERFACE -fno-sanitize=function)
    endif()
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT TICKWORK_TRUST_GCC_COROUTINES)
        message(WARNING "GCC miscompiles coroutines, so the tests and the samples with processes are left out. "
                        "To build them, configure a new folder with CXX=clang++.")
        set(processesAreRefused TRUE)
    endif()
    if(TICKWORK_SAMPLES)
        add_subdirectory(samples)
    endif()
    if(BUILD_TESTING AND NOT processesAreRefused)
        add_subdirectory(tests)
    endif()

    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Tickwork maintainers")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION science)
    # What the public headers include, and what is loaded late. dpkg-shlibdeps adds what the binaries are linked with.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libfmt-dev, libcereal-dev, libmetis5")
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
        "clang, cmake, make, pkgconf, python3 (>= 3.10), graphviz, libmicrohttpd12")
    # What tickwork_add_fmu links.
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", libcsv-dev, libinih-dev, libpugixml-dev, libzip-dev")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb, python3-pandas, python3-pytest")
    include(CPack)
endif()
