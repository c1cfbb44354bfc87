#include "entry_points.h"

#include <fstream>

#include "model_description.h"

namespace tickwork::fmi {

Handle* instantiate(const char* token, const std::filesystem::path& resources, const NetworkInstance::Logger& logger,
                    bool isLogging) {
    try {
        std::unique_ptr<Handle> handle{new Handle{{resources, logger, isLogging}}};
        if (token == nullptr || token != makeToken(handle->instance))
            throw Error("the model description does not belong to this binary, or the resources are missing");
        return handle.release();
    } catch (const std::exception& error) {
        logger(Status::Error, error.what());
        return nullptr;
    }
}

Status getState(void* handle, void** state) {
    return guard(handle, [&](NetworkInstance& instance) {
        auto* fresh = new std::string{instance.save()};
        freeState(state);
        *state = fresh;
    });
}

Status setState(void* handle, void* state) {
    return guard(handle, [&](NetworkInstance& instance) { instance.restore(*static_cast<std::string*>(state)); });
}

Status freeState(void** state) {
    if (state != nullptr) delete static_cast<std::string*>(std::exchange(*state, nullptr));
    return Status::Ok;
}

Status measureState(void* state, std::size_t* size) {
    *size = static_cast<std::string*>(state)->size();
    return Status::Ok;
}

Status serializeState(void* handle, void* state, void* bytes, std::size_t size) {
    return guard(handle, [&](NetworkInstance& /*instance*/) {
        const auto& saved = *static_cast<std::string*>(state);
        if (size < saved.size()) throw Error(fmt::format("the state needs {} bytes, not {}", saved.size(), size));
        saved.copy(static_cast<char*>(bytes), saved.size());
    });
}

Status deserializeState(void* handle, const void* bytes, std::size_t size, void** state) {
    return guard(handle, [&](NetworkInstance& /*instance*/) {
        *state = new std::string{static_cast<const char*>(bytes), size};
    });
}

Status refuse(void* handle, const char* function) {
    return guard(handle, [&](NetworkInstance& /*instance*/) {
        throw Error(fmt::format("this FMU has no use for {}", function));
    });
}

extern "C" {

Status tickworkUseMessages1(void* handle, void* context, MessageCallback callback) {
    return guard(handle, [&](NetworkInstance& instance) { instance.useMessages(context, callback); });
}

Status tickworkRunUntil1(void* handle, const Ticks* time, Ticks* nextEvent, bool* hasEnded) {
    return guard(handle, [&](NetworkInstance& instance) {
        *nextEvent = instance.runUntil(SimTime::fromTicks(*time)).ticks();
        *hasEnded = instance.hasEnded();
    });
}

/// For the program that packs the FMU: writes the model description, and gives the exit status.
int tickworkWriteDescription(int version, const char* identifier, const char* resources, const char* path) {
    try {
        NetworkInstance instance{resources, [](Status, const std::string&) {}, false};
        std::ofstream file{path};
        file << writeModelDescription(instance, version, identifier) << std::flush;
        if (!file) throw Error(fmt::format("'{}' cannot be written", path));
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        fmt::print(stderr, "Error: cannot make an FMU of {}: {}\n", exportedNetwork, error.what());
        return EXIT_FAILURE;
    }
}

}  // extern "C"
}  // namespace tickwork::fmi
