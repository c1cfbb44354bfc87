#pragma once

#include <tickwork/config/config.h>
#include <tickwork/extension/observer.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "process.h"

namespace tickwork {
class Simulation;
}

namespace tickwork::detail {

/// How the run of a Rerun ended.
struct RerunEnding {
    bool hasBegun;  ///< It got through initialisation.
    bool isFailure;
    std::uint64_t lastEvent;
    std::string description;
};

/// The base of the tools that run a model again. The run takes place in a child process, so that it finds the model's
/// globals untouched and may crash. It writes no result file, and the model's standard output is dropped.
///
/// What a subclass changes during the run is lost with that process, unless it lies in shared memory.
class Rerun : protected EventObserver {
public:
    /// Gives nothing if the run was left by conclude().
    std::optional<RerunEnding> rerun(const Config& config);
    /// Throws if the run ends without conclude(). `goal` is what it fails to reach: "event #7".
    void rerunUpTo(const Config& config, std::string_view goal);

protected:
    Rerun();
    ~Rerun() override;

    /// Initialises the new simulation, and adds this as its observer. Refuses a parallel run and outside input.
    virtual void start(Simulation& simulation);
    /// Takes the simulation, which has been initialised, as far as it is needed.
    virtual void drive(Simulation& simulation);
    /// Called before each event's handler.
    virtual void see(Event& /*event*/, const Partition& /*partition*/) {}

    /// Prints to the program's standard output. The text is buffered, and is not lost if the run crashes.
    void say(std::string_view text);
    void flush();
    /// Leaves the run at once.
    [[noreturn]] void conclude();

private:
    struct SharedState;

    void eventStarting(Event& event, const Partition& partition) override;
    void runHere(const Config& config);

    std::shared_ptr<SharedState[]> shared_;
    os::File output_;
};

}  // namespace tickwork::detail
