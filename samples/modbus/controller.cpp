// modbus_controller PORT|DEVICE: keeps a tank's level near 500 mm, until the plant goes. It knows nothing of Tickwork.

#include <modbus.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>

int main(int count, char** arguments) {
    if (count != 2) {
        std::fputs("usage: modbus_controller PORT|DEVICE\n", stderr);
        return 2;
    }
    const std::string place = arguments[1];
    const std::unique_ptr<modbus_t, void (*)(modbus_t*)> plant{place.starts_with('/')
                                                                   ? modbus_new_rtu(place.c_str(), 19200, 'N', 8, 1)
                                                                   : modbus_new_tcp_pi("127.0.0.1", place.c_str()),
                                                               modbus_free};
    if (!plant || modbus_set_slave(plant.get(), 1) != 0 || modbus_set_response_timeout(plant.get(), 30, 0) != 0 ||
        modbus_connect(plant.get()) != 0) {
        std::fprintf(stderr, "cannot connect to %s: %s\n", place.c_str(), modbus_strerror(errno));
        return 1;
    }
    std::uint16_t level = 0;
    while (modbus_read_registers(plant.get(), 0, 1, &level) == 1 &&
           modbus_write_register(plant.get(), 1, level < 500 ? 1 : 0) == 1) {
    }
    modbus_close(plant.get());
}
