#pragma once

// What the C functions of both versions of the standard are made of.

#include <cstring>

#include "network_instance.h"

namespace tickwork::fmi {

/// What the importer's pointer to an instance leads to.
struct Handle {
    NetworkInstance instance;
    bool mayReturnEarly = false;
};

/// Null if it fails, and the logger has then been told why.
Handle* instantiate(const char* token, const std::filesystem::path& resources, const NetworkInstance::Logger& logger,
                    bool isLogging);

/// Calls `action(instance)`. An exception is logged, and gives the status Error.
Status guard(void* handle, const auto& action) {
    if (handle == nullptr) return Status::Error;
    NetworkInstance& instance = static_cast<Handle*>(handle)->instance;
    try {
        action(instance);
        return Status::Ok;
    } catch (const std::exception& error) {
        instance.log(Status::Error, error.what());
    } catch (...) {
        instance.log(Status::Error, "the model has thrown something that is no std::exception");
    }
    return Status::Error;
}

/// `Held` is the alternative of Scalar that stands for the importer's type T.
template <class Held, class T>
Status getValues(void* handle, const ValueReference* references, std::size_t count, T* values) {
    return guard(handle, [&](NetworkInstance& instance) {
        for (std::size_t i = 0; i < count; ++i) {
            const Held* held = std::get_if<Held>(&instance.get(references[i]));
            if (held == nullptr)
                throw Error(fmt::format("'{}' has another type", instance.getVariables()[references[i]].name));
            if constexpr (std::same_as<Held, std::string>) {
                values[i] = held->c_str();
            } else if constexpr (std::same_as<T, int>) {
                values[i] = narrowInteger<int>(*held);
            } else {
                values[i] = static_cast<T>(*held);
            }
        }
    });
}

template <class Held, class T>
Status setValues(void* handle, const ValueReference* references, std::size_t count, const T* values) {
    return guard(handle, [&](NetworkInstance& instance) {
        for (std::size_t i = 0; i < count; ++i) instance.set(references[i], static_cast<Held>(values[i]));
    });
}

// A state of the FMU is a std::string that holds its serialised form.
Status getState(void* handle, void** state);
Status setState(void* handle, void* state);
Status freeState(void** state);
Status measureState(void* state, std::size_t* size);
Status serializeState(void* handle, void* state, void* bytes, std::size_t size);
Status deserializeState(void* handle, const void* bytes, std::size_t size, void** state);

/// For a function of a capability that the model description does not claim.
Status refuse(void* handle, const char* function);

}  // namespace tickwork::fmi

/// Defines a function that every FMU must have, and that only refuses. In the C calling convention it may ignore all
/// its arguments after the first.
#define TICKWORK_FMI_REFUSE(function) \
    Status function(void* handle) { return refuse(handle, #function); }
