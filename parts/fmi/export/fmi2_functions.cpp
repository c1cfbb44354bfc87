// The C functions of FMI 2.

#include "entry_points.h"

namespace tickwork::fmi {
namespace {

/// Takes "file:/a", "file:///a" and "file://localhost/a".
std::string fromFileUri(std::string_view uri) {
    if (uri.starts_with("file:")) uri.remove_prefix(std::strlen("file:"));
    if (uri.starts_with("//")) uri.remove_prefix(std::min(uri.find('/', 2), uri.size()));
    std::string path;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        const bool isEscape = uri[i] == '%' && i + 2 < uri.size();
        path +=
            isEscape ? static_cast<char>(std::strtol(std::string{uri.substr(i + 1, 2)}.c_str(), nullptr, 16)) : uri[i];
        if (isEscape) i += 2;
    }
    return path;
}

}  // namespace

extern "C" {

const char* fmi2GetVersion() { return "2.0"; }
const char* fmi2GetTypesPlatform() { return "default"; }

void* fmi2Instantiate(const char* name, int kind, const char* token, const char* resources, const Callbacks2* callbacks,
                      int /*isVisible*/, int isLogging) {
    if (kind != coSimulation2 || name == nullptr || callbacks == nullptr) return nullptr;
    const auto logger = [calls = *callbacks, own = std::string{name}](Status status, const std::string& message) {
        // The message is escaped and passed as the format string, because some importers cannot take further arguments.
        std::string format;
        for (const char c : message) format.append(c == '%' || c == '#' ? 2 : 1, c);
        if (calls.log != nullptr) calls.log(calls.environment, own.c_str(), status, "", format.c_str());
    };
    return instantiate(token, fromFileUri(resources != nullptr ? resources : ""), logger, isLogging != 0);
}

Status fmi2SetDebugLogging(void* handle, int isOn, std::size_t /*count*/, const char* const* /*categories*/) {
    return guard(handle, [&](NetworkInstance& instance) { instance.setLogging(isOn != 0); });
}
Status fmi2SetupExperiment(void* handle, int /*hasTolerance*/, double /*tolerance*/, double start, int /*hasStop*/,
                           double /*stop*/) {
    return guard(handle, [&](NetworkInstance& instance) { instance.setStartTime(start); });
}
Status fmi2EnterInitializationMode(void* /*handle*/) { return Status::Ok; }
void fmi2FreeInstance(void* handle) { delete static_cast<Handle*>(handle); }
Status fmi2ExitInitializationMode(void* handle) {
    return guard(handle, std::mem_fn(&NetworkInstance::exitInitialization));
}
Status fmi2Terminate(void* handle) { return guard(handle, std::mem_fn(&NetworkInstance::terminate)); }
Status fmi2Reset(void* handle) { return guard(handle, std::mem_fn(&NetworkInstance::reset)); }

Status fmi2DoStep(void* handle, double from, double length, int /*isFinal*/) {
    bool hasEnded = false;
    const Status status =
        guard(handle, [&](NetworkInstance& instance) { hasEnded = instance.doStep(from, length, false).has_value(); });
    return hasEnded ? Status::Discard : status;
}
Status fmi2GetBooleanStatus(void* handle, StatusKind2 kind, int* value) {
    if (kind != StatusKind2::Terminated) return Status::Discard;
    return guard(handle, [&](NetworkInstance& instance) { *value = instance.hasEnded() ? 1 : 0; });
}
Status fmi2GetRealStatus(void* handle, StatusKind2 kind, double* value) {
    if (kind != StatusKind2::LastSuccessfulTime) return Status::Discard;
    return guard(handle, [&](NetworkInstance& instance) { *value = instance.getTime(); });
}
Status fmi2GetStatus() { return Status::Discard; }
Status fmi2GetIntegerStatus() { return Status::Discard; }
Status fmi2GetStringStatus() { return Status::Discard; }

#define TICKWORK_FMI2_ACCESS(Name, T, Held)                                                                    \
    Status fmi2Get##Name(void* handle, const ValueReference* references, std::size_t count, T* values) {       \
        return getValues<Held>(handle, references, count, values);                                             \
    }                                                                                                          \
    Status fmi2Set##Name(void* handle, const ValueReference* references, std::size_t count, T const* values) { \
        return setValues<Held>(handle, references, count, values);                                             \
    }
TICKWORK_FMI2_ACCESS(Real, double, double)
TICKWORK_FMI2_ACCESS(Integer, int, std::int64_t)
TICKWORK_FMI2_ACCESS(Boolean, int, bool)
TICKWORK_FMI2_ACCESS(String, const char*, std::string)

Status fmi2GetFMUstate(void* handle, void** state) { return getState(handle, state); }
Status fmi2SetFMUstate(void* handle, void* state) { return setState(handle, state); }
Status fmi2FreeFMUstate(void* /*handle*/, void** state) { return freeState(state); }
Status fmi2SerializedFMUstateSize(void* /*handle*/, void* state, std::size_t* size) {
    return measureState(state, size);
}
Status fmi2SerializeFMUstate(void* handle, void* state, void* bytes, std::size_t size) {
    return serializeState(handle, state, bytes, size);
}
Status fmi2DeSerializeFMUstate(void* handle, const void* bytes, std::size_t size, void** state) {
    return deserializeState(handle, bytes, size, state);
}

TICKWORK_FMI_REFUSE(fmi2GetDirectionalDerivative)
TICKWORK_FMI_REFUSE(fmi2SetRealInputDerivatives)
TICKWORK_FMI_REFUSE(fmi2GetRealOutputDerivatives)
TICKWORK_FMI_REFUSE(fmi2CancelStep)

}  // extern "C"
}  // namespace tickwork::fmi
