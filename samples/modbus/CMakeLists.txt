add_executable(modbus_plant plant.cpp)
target_link_libraries(modbus_plant PRIVATE tickwork::main)

find_package(PkgConfig REQUIRED)
pkg_check_modules(modbus IMPORTED_TARGET libmodbus)
if(modbus_FOUND)
    add_executable(modbus_controller controller.cpp)
    target_link_libraries(modbus_controller PRIVATE PkgConfig::modbus)
endif()
