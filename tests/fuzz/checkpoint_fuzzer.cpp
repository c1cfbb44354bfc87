// The input is a checkpoint, whose checksum is made to fit. Seed it with one of the model in tampering.h.
#include <unistd.h>

#include "core/checkpoint/tampering.h"

#include <filesystem>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto path = std::filesystem::temp_directory_path() / fmt::format("checkpoint-fuzzer-{}.state", getpid());
    tampering::tryRestoring(path, {reinterpret_cast<const char*>(data), size});
    std::filesystem::remove(path);
    return 0;
}
