// The C functions of FMI 3.

#include "entry_points.h"

namespace tickwork::fmi {
extern "C" {

const char* fmi3GetVersion() { return "3.0"; }

void* fmi3InstantiateCoSimulation(const char* /*name*/, const char* token, const char* resources, bool /*isVisible*/,
                                  bool isLogging, bool /*usesEventMode*/, bool mayReturnEarly,
                                  const ValueReference* /*intermediates*/, std::size_t /*intermediateCount*/,
                                  void* environment, Logger3 log, void* /*onIntermediateUpdate*/) {
    const auto logger = [environment, log](Status status, const std::string& message) {
        if (log != nullptr) log(environment, status, "", message.c_str());
    };
    Handle* handle = instantiate(token, resources != nullptr ? resources : "", logger, isLogging);
    if (handle != nullptr) handle->mayReturnEarly = mayReturnEarly;
    return handle;
}
void* fmi3InstantiateModelExchange() { return nullptr; }
void* fmi3InstantiateScheduledExecution() { return nullptr; }

Status fmi3SetDebugLogging(void* handle, bool isOn, std::size_t /*count*/, const char* const* /*categories*/) {
    return guard(handle, [&](NetworkInstance& instance) { instance.setLogging(isOn); });
}
Status fmi3EnterInitializationMode(void* handle, bool /*hasTolerance*/, double /*tolerance*/, double start,
                                   bool /*hasStop*/, double /*stop*/) {
    return guard(handle, [&](NetworkInstance& instance) { instance.setStartTime(start); });
}
void fmi3FreeInstance(void* handle) { delete static_cast<Handle*>(handle); }
Status fmi3ExitInitializationMode(void* handle) {
    return guard(handle, std::mem_fn(&NetworkInstance::exitInitialization));
}
Status fmi3Terminate(void* handle) { return guard(handle, std::mem_fn(&NetworkInstance::terminate)); }
Status fmi3Reset(void* handle) { return guard(handle, std::mem_fn(&NetworkInstance::reset)); }

Status fmi3DoStep(void* handle, double from, double length, bool /*isFinal*/, bool* hasEvent, bool* terminates,
                  bool* isEarly, double* reached) {
    return guard(handle, [&](NetworkInstance& instance) {
        const bool mayReturnEarly = static_cast<Handle*>(handle)->mayReturnEarly;
        *isEarly = instance.doStep(from, length, mayReturnEarly).has_value() && mayReturnEarly;
        *hasEvent = false;
        *terminates = instance.hasEnded();
        *reached = instance.getTime();
    });
}

// A network handles a new value at once, so its modes do not differ.
Status fmi3EnterEventMode(void* /*handle*/) { return Status::Ok; }
Status fmi3EnterStepMode(void* /*handle*/) { return Status::Ok; }
Status fmi3UpdateDiscreteStates(void* handle, bool* needsMore, bool* terminates, bool* nominalsChanged,
                                bool* statesChanged, bool* hasNext, double* next) {
    return guard(handle, [&](NetworkInstance& instance) {
        *needsMore = *nominalsChanged = *statesChanged = *hasNext = false;
        *terminates = instance.hasEnded();
        *next = 0;
    });
}

#define TICKWORK_FMI3_ACCESS(Name, T, Held)                                                                           \
    Status fmi3Get##Name(void* handle, const ValueReference* references, std::size_t count, T* values, std::size_t) { \
        return getValues<Held>(handle, references, count, values);                                                    \
    }                                                                                                                 \
    Status fmi3Set##Name(void* handle, const ValueReference* references, std::size_t count, T const* values,          \
                         std::size_t) {                                                                               \
        return setValues<Held>(handle, references, count, values);                                                    \
    }
TICKWORK_FMI3_ACCESS(Float64, double, double)
TICKWORK_FMI3_ACCESS(Float32, float, double)
TICKWORK_FMI3_ACCESS(Int8, std::int8_t, std::int64_t)
TICKWORK_FMI3_ACCESS(UInt8, std::uint8_t, std::int64_t)
TICKWORK_FMI3_ACCESS(Int16, std::int16_t, std::int64_t)
TICKWORK_FMI3_ACCESS(UInt16, std::uint16_t, std::int64_t)
TICKWORK_FMI3_ACCESS(Int32, std::int32_t, std::int64_t)
TICKWORK_FMI3_ACCESS(UInt32, std::uint32_t, std::int64_t)
TICKWORK_FMI3_ACCESS(Int64, std::int64_t, std::int64_t)
TICKWORK_FMI3_ACCESS(UInt64, std::uint64_t, std::int64_t)
TICKWORK_FMI3_ACCESS(Boolean, bool, bool)
TICKWORK_FMI3_ACCESS(String, const char*, std::string)

Status fmi3GetFMUState(void* handle, void** state) { return getState(handle, state); }
Status fmi3SetFMUState(void* handle, void* state) { return setState(handle, state); }
Status fmi3FreeFMUState(void* /*handle*/, void** state) { return freeState(state); }
Status fmi3SerializedFMUStateSize(void* /*handle*/, void* state, std::size_t* size) {
    return measureState(state, size);
}
Status fmi3SerializeFMUState(void* handle, void* state, void* bytes, std::size_t size) {
    return serializeState(handle, state, bytes, size);
}
Status fmi3DeserializeFMUState(void* handle, const void* bytes, std::size_t size, void** state) {
    return deserializeState(handle, bytes, size, state);
}

TICKWORK_FMI_REFUSE(fmi3GetBinary)
TICKWORK_FMI_REFUSE(fmi3SetBinary)
TICKWORK_FMI_REFUSE(fmi3GetClock)
TICKWORK_FMI_REFUSE(fmi3SetClock)
TICKWORK_FMI_REFUSE(fmi3GetNumberOfVariableDependencies)
TICKWORK_FMI_REFUSE(fmi3GetVariableDependencies)
TICKWORK_FMI_REFUSE(fmi3GetDirectionalDerivative)
TICKWORK_FMI_REFUSE(fmi3GetAdjointDerivative)
TICKWORK_FMI_REFUSE(fmi3GetOutputDerivatives)
TICKWORK_FMI_REFUSE(fmi3EnterConfigurationMode)
TICKWORK_FMI_REFUSE(fmi3ExitConfigurationMode)
TICKWORK_FMI_REFUSE(fmi3GetIntervalDecimal)
TICKWORK_FMI_REFUSE(fmi3GetIntervalFraction)
TICKWORK_FMI_REFUSE(fmi3GetShiftDecimal)
TICKWORK_FMI_REFUSE(fmi3GetShiftFraction)
TICKWORK_FMI_REFUSE(fmi3SetIntervalDecimal)
TICKWORK_FMI_REFUSE(fmi3SetIntervalFraction)
TICKWORK_FMI_REFUSE(fmi3SetShiftDecimal)
TICKWORK_FMI_REFUSE(fmi3SetShiftFraction)
TICKWORK_FMI_REFUSE(fmi3EvaluateDiscreteStates)
TICKWORK_FMI_REFUSE(fmi3EnterContinuousTimeMode)
TICKWORK_FMI_REFUSE(fmi3CompletedIntegratorStep)
TICKWORK_FMI_REFUSE(fmi3SetTime)
TICKWORK_FMI_REFUSE(fmi3SetContinuousStates)
TICKWORK_FMI_REFUSE(fmi3GetContinuousStateDerivatives)
TICKWORK_FMI_REFUSE(fmi3GetEventIndicators)
TICKWORK_FMI_REFUSE(fmi3GetContinuousStates)
TICKWORK_FMI_REFUSE(fmi3GetNominalsOfContinuousStates)
TICKWORK_FMI_REFUSE(fmi3GetNumberOfEventIndicators)
TICKWORK_FMI_REFUSE(fmi3GetNumberOfContinuousStates)
TICKWORK_FMI_REFUSE(fmi3ActivateModelPartition)

}  // extern "C"
}  // namespace tickwork::fmi
