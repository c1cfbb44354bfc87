#pragma once

#include <tickwork/model/watch.h>

#include <poll.h>

#include <chrono>
#include <span>
#include <vector>

namespace tickwork::detail {

/// The descriptors that the modules of one partition watch.
class WatchList {
public:
    explicit WatchList(EventLoop& loop) : loop_(loop) {}

    void add(Watch& watch);
    void remove(Watch& watch);
    /// True if there is something to wait for.
    bool isBusy() const;
    /// True while a callback runs, whose injections are outside input.
    bool isServing() const { return isServing_; }

    /// What to poll. noteReadiness() then reads the outcome; it is true if a callback is due.
    std::span<pollfd> prepare();
    bool noteReadiness();
    bool isAnyReady();

    /// Between events: looks at the descriptors often enough that input is served while the run is busy or lags.
    void serveIfDue();
    void makeDue() { isDue_ = true; }
    /// True if a descriptor was ready.
    bool serveNow();

private:
    void serve(std::size_t place);

    EventLoop& loop_;
    std::vector<Watch*> watches_;  ///< One that has stopped leaves a null until the next prepare().
    std::vector<pollfd> polled_;   ///< In step with `watches_`.
    bool isDue_ = false;
    bool isServing_ = false;
    int eventsSinceLook_ = 0;
    int servingsAtInstant_ = 0;
    SimTime instant_;
    std::chrono::steady_clock::time_point lastLook_;
};

}  // namespace tickwork::detail
