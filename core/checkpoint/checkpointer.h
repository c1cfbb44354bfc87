#pragma once

#include <tickwork/extension/checkpoints.h>

#include "partitions.h"
#include "pause_clock.h"
#include "restoration.h"

namespace tickwork::detail {

/// Writes a simulation's checkpoints, and pauses its run for those that the options ask for. Under MPI, all processes
/// make the same calls.
class Checkpointer final : public Checkpoints {
public:
    /// Brings all partitions to one time between two events, and calls its argument there.
    using WhileStill = std::function<void(const std::function<void()>&)>;

    Checkpointer(Network& network, Partitions& partitions, const Fingerprint* fingerprint, WhileStill whileStill);

    bool areOn() const override { return areOn_; }
    void switchOff() override;
    void forgoSaving() override { expectsSaving_ = false; }
    void setFile(std::string path) override;
    void setSource(std::optional<std::string> path) override { source_ = std::move(path); }
    const std::optional<std::string>& getSource() const override { return source_; }
    std::string getLatestFile() const override { return nameFile("latest"); }
    bool hasSavedAtStop() const override { return hasSavedAtStop_; }
    void saveLatest() override;
    void setLabel(std::string label) override { label_ = std::move(label); }

    /// Called before the modules are initialised or restored.
    void prepare();
    void noteRestored(const RunFacts& facts);
    /// Called after that. If checkpoints are asked for, throws for a model that cannot be saved.
    void start();

    /// The partitions must stand at one time.
    void save(const std::string& path, VectorAnnex* annex = nullptr);
    /// As Partitions::run, with the checkpoints that fall due.
    StopReason run(std::optional<SimTime> target);
    /// Before a single step: writes those that are due before the next event.
    std::optional<StopReason> runUpToNextEvent();

private:
    std::string nameFile(std::string_view moment) const;
    VectorAnnex* getAnnex();
    /// Throws in every process if any has an obstacle.
    std::string writeShare(bool looksAhead, std::string_view failure);
    /// Runs the partitions that lag up to the time of the others. Gives the reason if the run ends on the way.
    std::optional<StopReason> alignClocks(bool& isHalted);
    /// Logs a warning and gives false if the checkpoint cannot be written.
    bool trySavingLatest();

    WhileStill whileStill_;
    Network& network_;
    Partitions& partitions_;
    const Fingerprint* fingerprint_;
    EventLoop& loop_;
    bool areOn_ = false;
    bool expectsSaving_ = true;
    bool hasSavedAtStop_ = false;
    std::string label_;
    std::string file_;
    std::optional<std::string> source_;
    std::vector<SimTime> times_;  ///< The times of checkpoint-at that are yet to come, the latest first.
    std::optional<PauseClock::Clock::duration> interval_;
    std::unique_ptr<PauseClock> clock_;
    std::uint64_t seedSetOfBuild_;
    VectorAnnex annex_;
};

}  // namespace tickwork::detail
