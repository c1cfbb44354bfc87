#pragma once

#include <tickwork/model/watch.h>

#include "gate.h"

#include <chrono>
#include <span>
#include <vector>

namespace tickwork::detail {

class Entrance;

/// The descriptors that modules watch.
class WatchList final : public Lookout {
public:
    explicit WatchList(Entrance& entrance);

    void add(Watch& watch);
    void remove(Watch& watch);
    /// True while a callback runs, whose injections are outside input.
    bool isServing() const { return isServing_; }

    bool isBusy() const override;
    std::span<pollfd> prepare() override;
    bool noteReadiness() override;
    bool isAnyReady() override;
    void serveIfDue() override;
    void makeDue() override { isDue_ = true; }
    bool serveNow() override;

private:
    void serve(std::size_t place);

    const Entrance& entrance_;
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
