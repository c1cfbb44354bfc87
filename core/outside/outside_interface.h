#pragma once

#include <tickwork/extension/descriptor_monitor.h>
#include <tickwork/extension/outside_input.h>

#include "inbox.h"

#include <atomic>
#include <mutex>

namespace tickwork::detail {

/// All outside input enters a simulation here. The inbox is made when a handle is first asked for, so that other runs
/// pay nothing for it.
class OutsideInterface {
public:
    /// Exists while the model's code may run on this thread.
    class RunningScope {
    public:
        explicit RunningScope(OutsideInterface& outside);
        ~RunningScope();

    private:
        OutsideInterface& outside_;
        std::lock_guard<std::recursive_mutex> lock_;
    };

    explicit OutsideInterface(ModelPartition& partition);

    static OutsideInterface& of(const Network& network);
    static OutsideInterface& of(const Module& module);
    ModelPartition& getPartition() const { return partition_; }
    OutsideInput& getInput() { return input_; }
    bool isRunning() const { return isRunning_; }
    /// False once nothing more can be injected.
    bool isOpen() const { return inbox_ ? inbox_->isOpen() : stage_ < Stage::Over; }
    /// True once no event will run any more.
    bool isOver() const { return stage_ >= Stage::Over; }

    /// Both are safe on any thread.
    SchedulerHandle getHandle();
    Inbox& getInbox();
    /// For the loop's thread. Null if none has been needed.
    Inbox* findInbox() const { return inbox_.get(); }
    /// Throws unless the embedding program may deliver to this port.
    void requireProcessable(PortId port);

    // The simulation calls the following as its run goes on.

    /// Just before the modules are initialised.
    void start();
    /// The network is being split, so handles may only read the time and halt. Throws if input is expected.
    void refuseInput();
    /// No event will run any more.
    void dropPending();
    void close();

    std::unique_ptr<DescriptorMonitor> monitor;  ///< Null until a descriptor is watched.

private:
    enum class Stage : std::uint8_t { Early, Started, Over, Closed };

    void openInbox();

    ModelPartition& partition_;
    Stage stage_ = Stage::Early;
    bool isRunning_ = false;
    std::recursive_mutex runningMutex_;  ///< Keeps another thread from opening the inbox while the model's code runs.
    std::atomic<bool> hasInbox_ = false;
    std::shared_ptr<Inbox> inbox_;
    OutsideInput input_{*this};
};

}  // namespace tickwork::detail
