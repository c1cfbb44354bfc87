#pragma once

#include <tickwork/extension/lifecycle.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

// A module that a handler adds may yet use a key, so most keys are known to be unused only when the events are over.

namespace tickwork {
class Simulation;
}

namespace tickwork::detail {

/// A parameter line that had no effect in a run.
struct UnusedKey {
    /// Identifies the line in every run of a study, whereas the message may differ between runs.
    std::string place;
    std::string message;
};

/// Fails a run for a key on the command line that sets nothing, as soon as that is certain.
class CommandLineKeyCheck : public LifecycleListener {
public:
    explicit CommandLineKeyCheck(Simulation& simulation);

private:
    void lifecycleEvent(LifecycleEvent event) override;

    Simulation& simulation_;
};

std::vector<UnusedKey> listUnusedKeys(const Simulation& simulation);

/// Warns once of each key that no run of a batch has used.
class UnusedKeyWarnings {
public:
    /// Takes the keys that a run which reached its end has left unused.
    void addRun(const std::vector<UnusedKey>& unusedKeys);
    /// Takes the places that a run has warned of itself.
    void skip(const std::vector<std::string>& places) { warnedPlaces_.insert(places.begin(), places.end()); }
    /// `isFinal` if no run will follow.
    void print(bool isFinal);
    /// For a run in progress. Gives the places that it has warned of.
    static std::vector<std::string> printSoFar(const Simulation& simulation);

private:
    std::optional<std::vector<UnusedKey>> keys_;
    std::set<std::string> warnedPlaces_;
};

}  // namespace tickwork::detail
