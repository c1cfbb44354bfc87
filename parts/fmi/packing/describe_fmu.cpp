// describe-fmu BINARY VERSION IDENTIFIER RESOURCES FILE: writes the model description of an exported network.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
    if (argc != 6) {
        std::fputs("This program is a part of tickwork_add_fmu.\n", stderr);
        return EXIT_FAILURE;
    }
    void* binary = ::dlopen(argv[1], RTLD_NOW);
    void* write = binary != nullptr ? ::dlsym(binary, "tickworkWriteDescription") : nullptr;
    if (write == nullptr) {
        std::fprintf(stderr, "Error: %s\n", ::dlerror());
        return EXIT_FAILURE;
    }
    using Write = int (*)(int, const char*, const char*, const char*);
    return reinterpret_cast<Write>(write)(std::atoi(argv[2]), argv[3], argv[4], argv[5]);
}
