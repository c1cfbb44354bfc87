// The binary of an FMU for both versions of the standard, written without Tickwork. It fails any call that the standard
// does not allow at that point. Its token lists the habits that it has:
//
//   fixed       every step must be 10 ms long, and start at a multiple of that
//   early       it returns early at each whole second
//   announces   it gives each whole second as the time of its next event
//
// It integrates x' = u + k, counts the whole seconds, doubles n, and gives back the values from 100 on under the value
// reference that is 100 higher.

#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

enum Status { Ok, Warning, Discard, Error };
enum Mode { Instantiated = 1, Configuration = 2, Initialization = 4, Event = 8, Step = 16, Terminated = 32 };
enum Reference : std::uint32_t { Time, U, K, X, FailAt, EndAt, Seconds, Steps, N, TwiceN, Failure, Resource, Length };
constexpr std::uint32_t firstStored = 100;
constexpr std::uint32_t firstEchoed = 200;

/// It is serialised as its bytes, and so has no padding.
struct State {
    double reals[Seconds]{0, 0, 0, 0, INFINITY, INFINITY};
    int integers[Resource]{};
    int mode = Instantiated;
    double stop = INFINITY;
};

using Logger3 = void (*)(void*, int, const char*, const char*);
struct Callbacks2 {
    void (*log)(void*, const char*, int, const char*, const char*, ...);
    void* others[3];
    void* environment;
};

struct Probe : State {
    bool has(const char* habit) const { return habits.find(habit) != std::string::npos; }
    int log(int status, const char* text) const {
        if (log3 != nullptr) log3(environment, status, "", text);
        if (callbacks != nullptr) callbacks->log(callbacks->environment, "probe", status, "", "%s", text);
        return status;
    }
    int change(int from, int to) {
        if ((mode & from) == 0) return log(Error, "illegal call in this mode");
        mode = to;
        return Ok;
    }
    void load(const std::string& folder, bool isLogging) {
        isFixed = has("fixed");
        std::getline(std::ifstream{folder + "deep/note.txt"}, stored[Resource]);
        if (isLogging) log(Ok, "hello from the probe");
    }
    void updateDiscreteStates() {
        integers[Seconds] = static_cast<int>(reals[Time] + 1e-9);
        integers[TwiceN] = 2 * integers[N];
    }
    int step(double from, double length, bool& isEarly, bool& ends) {
        if (mode != Step) return log(Error, "illegal call in this mode");
        if (std::abs(from - reals[Time]) > 1e-9 || length <= 0) return log(Error, "wrong communication point");
        if (from + length > stop) return log(Error, "past the stop time");
        if (isFixed && (std::abs(length - 0.01) > 1e-11 || from != integers[Steps] / 100.0)) return log(Error, "drift");
        if (from + length > reals[FailAt]) return log(integers[Failure], "the solver gave up");
        isEarly = mayReturnEarly && from + length > integers[Seconds] + 1 + 1e-9;
        const double end = isEarly ? integers[Seconds] + 1 : from + length;
        reals[X] += (reals[U] + reals[K]) * (end - from);
        reals[Time] = end;
        ++integers[Steps];
        if (!usesEventMode) updateDiscreteStates();
        ends = end >= reals[EndAt];
        return Ok;
    }
    template <class T>
    int get(std::uint32_t reference, T* values, std::size_t count) {
        if (mode == Instantiated) return log(Error, "illegal call in this mode");
        if (reference >= firstEchoed) {
            std::string& bytes = stored[reference - firstStored];
            bytes.resize(count * sizeof(T));
            bytes.copy(reinterpret_cast<char*>(values), bytes.size());
        } else {
            *values = reference < Seconds ? static_cast<T>(reals[reference]) : static_cast<T>(integers[reference]);
        }
        return Ok;
    }
    template <class T>
    int set(std::uint32_t reference, const T* values, std::size_t count) {
        if (usesEventMode && mode == Step && (reference == N || reference == K)) return log(Error, "needs Event Mode");
        if (mode == Instantiated && reference == U) return log(Error, "an input needs Initialization Mode");
        if ((reference == Length) != (mode == Configuration)) return log(Error, "illegal call in this mode");
        if (reference >= Length) {
            stored[reference].assign(reinterpret_cast<const char*>(values), count * sizeof(T));
        } else if (reference < Seconds) {
            reals[reference] = static_cast<double>(*values);
        } else {
            integers[reference] = static_cast<int>(*values);  // NOLINT(bugprone-signed-char-misuse)
        }
        return Ok;
    }
    std::string& text(std::uint32_t reference) {
        return stored[reference - (reference >= firstEchoed ? firstStored : 0)];
    }

    std::string habits;
    bool isFixed = false;
    bool usesEventMode = false;
    bool mayReturnEarly = false;
    Logger3 log3 = nullptr;
    void* environment = nullptr;
    const Callbacks2* callbacks = nullptr;
    std::map<std::uint32_t, std::string> stored;
};

using References = const std::uint32_t*;
using std::size_t;

}  // namespace

#define SHARED_FUNCTIONS(fmi, Kept, Deserialize)                                                                    \
    void fmi##FreeInstance(Probe* probe) { delete probe; }                                                          \
    int fmi##ExitInitializationMode(Probe* probe) {                                                                 \
        return probe->change(Initialization, probe->usesEventMode ? Event : Step);                                  \
    }                                                                                                               \
    int fmi##Terminate(Probe* probe) { return probe->change(Event | Step, Terminated); }                            \
    int fmi##GetString(Probe* probe, References at, size_t, const char** text) {                                    \
        return *text = probe->text(*at).c_str(), Ok;                                                                \
    }                                                                                                               \
    int fmi##SetString(Probe* probe, References at, size_t, const char** text) {                                    \
        return probe->text(*at) = *text, Ok;                                                                        \
    }                                                                                                               \
    int fmi##Get##Kept(Probe* probe, State** state) { return *state = new State{*static_cast<State*>(probe)}, Ok; } \
    int fmi##Set##Kept(Probe* probe, State* state) { return *static_cast<State*>(probe) = *state, Ok; }             \
    int fmi##Free##Kept(Probe*, State** state) { return delete *state, *state = nullptr, Ok; }                      \
    int fmi##Serialized##Kept##Size(Probe*, State*, size_t* size) { return *size = sizeof(State), Ok; }             \
    int fmi##Serialize##Kept(Probe*, State* state, char* bytes, size_t size) {                                      \
        return std::memcpy(bytes, state, size), Ok;                                                                 \
    }                                                                                                               \
    int fmi##Deserialize##Kept(Probe*, const char* bytes, size_t size, State** state) {                             \
        return std::memcpy(*state = new State, bytes, size), Ok;                                                    \
    }
#define ACCESS_2(Name, T)                                                                                  \
    int fmi2Get##Name(Probe* probe, References at, size_t, T* value) { return probe->get(*at, value, 1); } \
    int fmi2Set##Name(Probe* probe, References at, size_t, const T* value) { return probe->set(*at, value, 1); }
#define ACCESS_3(Name, T)                                                                                              \
    int fmi3Get##Name(Probe* probe, References at, size_t, T* values, size_t n) { return probe->get(*at, values, n); } \
    int fmi3Set##Name(Probe* probe, References at, size_t, const T* values, size_t n) {                                \
        return probe->set(*at, values, n);                                                                             \
    }

extern "C" {

SHARED_FUNCTIONS(fmi2, FMUstate, DeSerialize)
ACCESS_2(Real, double)
ACCESS_2(Integer, int)
ACCESS_2(Boolean, int)

Probe* fmi2Instantiate(const char*, int, const char* token, const char* uri, const Callbacks2* callbacks, int,
                       int isLogging) {
    auto* probe = new Probe;
    probe->habits = token;
    probe->callbacks = callbacks;
    std::string folder = uri + std::strlen("file://");
    for (size_t blank = 0; (blank = folder.find("%20")) != std::string::npos;) folder.replace(blank, 3, " ");
    probe->load(folder + '/', isLogging != 0);
    return probe;
}
int fmi2SetupExperiment(Probe* probe, int, double, double start, int hasStop, double stop) {
    probe->reals[Time] = start;
    if (hasStop != 0) probe->stop = stop;
    return probe->change(Instantiated, Instantiated);
}
int fmi2EnterInitializationMode(Probe* probe) { return probe->change(Instantiated, Initialization); }
int fmi2DoStep(Probe* probe, double from, double length, int) {
    bool isEarly = false;
    bool ends = false;
    const int status = probe->step(from, length, isEarly, ends);
    return ends ? Discard : status;
}
int fmi2GetBooleanStatus(Probe* probe, int, int* ends) { return *ends = probe->reals[Time] >= probe->reals[EndAt], Ok; }

SHARED_FUNCTIONS(fmi3, FMUState, Deserialize)
ACCESS_3(Float64, double)
ACCESS_3(Float32, float)
ACCESS_3(Int8, std::int8_t)
ACCESS_3(UInt8, std::uint8_t)
ACCESS_3(Int16, std::int16_t)
ACCESS_3(UInt16, std::uint16_t)
ACCESS_3(Int32, std::int32_t)
ACCESS_3(UInt32, std::uint32_t)
ACCESS_3(Int64, std::int64_t)
ACCESS_3(UInt64, std::uint64_t)
ACCESS_3(Boolean, bool)

Probe* fmi3InstantiateCoSimulation(const char*, const char* token, const char* folder, bool, bool isLogging,
                                   bool usesEventMode, bool mayReturnEarly, References, size_t, void* environment,
                                   Logger3 log, void*) {
    auto* probe = new Probe;
    probe->habits = token;
    probe->usesEventMode = usesEventMode;
    probe->mayReturnEarly = mayReturnEarly && probe->has("early");
    probe->environment = environment;
    probe->log3 = log;
    probe->load(folder, isLogging);
    return probe;
}
int fmi3EnterConfigurationMode(Probe* probe) { return probe->change(Instantiated, Configuration); }
int fmi3ExitConfigurationMode(Probe* probe) { return probe->change(Configuration, Instantiated); }
int fmi3EnterInitializationMode(Probe* probe, bool, double, double start, bool hasStop, double stop) {
    probe->reals[Time] = start;
    if (hasStop) probe->stop = stop;
    return probe->change(Instantiated, Initialization);
}
int fmi3EnterEventMode(Probe* probe) { return probe->change(probe->usesEventMode ? Step : 0, Event); }
int fmi3EnterStepMode(Probe* probe) { return probe->change(Event, Step); }
int fmi3UpdateDiscreteStates(Probe* probe, bool* needsMore, bool*, bool*, bool*, bool* hasNext, double* next) {
    const int before = probe->integers[Seconds];
    probe->updateDiscreteStates();
    *needsMore = before != probe->integers[Seconds];
    *hasNext = probe->has("announces");
    *next = probe->integers[Seconds] + 1;
    return probe->change(Event, Event);
}
int fmi3DoStep(Probe* probe, double from, double length, bool, bool* hasEvent, bool* ends, bool* isEarly,
               double* reached) {
    const int status = probe->step(from, length, *isEarly, *ends);
    *reached = probe->reals[Time];
    *hasEvent = probe->usesEventMode && !probe->has("announces") && *reached + 1e-9 >= probe->integers[Seconds] + 1;
    return status;
}
int fmi3GetBinary(Probe* probe, References at, size_t, size_t* size, const char** bytes, size_t) {
    *size = probe->text(*at).size();
    return *bytes = probe->text(*at).data(), Ok;
}
int fmi3SetBinary(Probe* probe, References at, size_t, const size_t* size, const char** bytes, size_t) {
    return probe->text(*at).assign(*bytes, *size), Ok;
}

}  // extern "C"
