#pragma once

#include <tickwork/extension/descriptor_monitor.h>
#include <tickwork/extension/outside_input.h>
#include <tickwork/model/watch.h>

#include "poller.h"
#include "watched_file.h"

#include <chrono>
#include <span>
#include <unordered_map>
#include <vector>

namespace tickwork::devices {

/// The descriptors that modules watch.
class WatchList final : public DescriptorMonitor {
public:
    WatchList(OutsideInput& input, const Partition& partition) : input_(input), partition_(partition) {}

    void add(Watch& watch, int descriptor);
    void remove(Watch& watch);
    /// Once the run is over: gives the peers a moment to take the bytes that wait for them.
    void drain();
    /// Called when what a watch of this descriptor waits for may have changed.
    void update(int descriptor);
    os::WatchedFile& getFile(const Watch& watch) { return sources_.at(watch.descriptor_).file; }

    bool isBusy() const override { return busySources_ > 0; }
    std::span<pollfd> prepare() override { return poller_.prepare(); }
    bool noteReadiness() override;
    bool isAnyReady() override;
    void serveIfDue() override;
    void makeDue() override { isDue_ = true; }
    bool serveNow() override;
    std::vector<const Module*> listWatchers() const override;

private:
    using TimePoint = std::chrono::steady_clock::time_point;

    /// A descriptor, which several watches may share.
    struct Source {
        Source(int descriptor, std::uint64_t look) : file(descriptor), firstLook(look) {}

        os::WatchedFile file;
        std::uint64_t firstLook;  ///< The first poll that saw it. Earlier polls were of another file with this number.
        std::vector<Watch*> watches;
        bool isBusy = false;
    };

    bool holds(int descriptor, const Watch* watch) const;
    void serve(Watch& watch, pollfd outcome);
    void endReading(Watch& watch);

    OutsideInput& input_;
    const Partition& partition_;
    std::unordered_map<int, Source> sources_;
    os::Poller poller_;
    std::size_t busySources_ = 0;
    std::uint64_t looks_ = 0;
    bool isDue_ = false;
    int eventsSinceLook_ = 0;
    int servingsAtInstant_ = 0;
    SimTime instant_;
    TimePoint lastLook_;
    std::optional<TimePoint> drainingEnds_;
};

}  // namespace tickwork::devices
