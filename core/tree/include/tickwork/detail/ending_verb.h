#pragma once

#include <atomic>

namespace tickwork::detail {

/// Set, before it can run, by any program or library that has a call of endSimulation() in it. Being ready for that
/// call costs a parallel run half its lookahead, and no other run is to pay that.
extern std::atomic<bool> someCodeEndsRuns;

[[noreturn]] void throwEndOfSimulation();

/// A template, because only those of its members exist that some code uses.
template <class Module>
class EndingVerb {
public:
    [[noreturn]] void endSimulation() {
        static_cast<void>(&isAnnounced);
        throwEndOfSimulation();
    }

private:
    static inline const bool isAnnounced = (someCodeEndsRuns = true);
};

}  // namespace tickwork::detail
