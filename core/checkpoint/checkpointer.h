#pragma once

#include <tickwork/extension/checkpoints.h>

#include "checkpoint_file.h"
#include "partitions.h"

namespace tickwork::detail {

class IntervalTimer;
class Restorer;

/// Saves and restores a simulation, and pauses its run for the checkpoints that the options ask for. No other class of
/// this folder is used outside it. Under MPI, all processes make the same calls.
class Checkpointer final : public Checkpoints {
public:
    /// Brings all partitions to one time between two events, and calls its argument there.
    using WhileStill = std::function<void(const std::function<void()>&)>;

    Checkpointer(Network& network, Partitions& partitions, Fingerprint* fingerprint, WhileStill whileStill);
    ~Checkpointer();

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

    /// These two open the checkpoint to go on from. If the network is built afterwards, it is built as the saved one
    /// was. The bytes must last until close().
    void open(const std::string& path);
    void openBytes(std::string_view bytes);
    void close();
    bool isRestoring() const { return restorer_ != nullptr; }
    /// Throws unless the open checkpoint fits the network that has been built, and then calls `start`.
    void checkAndStart(TieOrder tieOrder, const std::function<void()>& start);

    /// Called before the modules are initialised. If a checkpoint is open, this restores it in place of that.
    void prepare();
    /// Called after that. If checkpoints are asked for, throws for a model that cannot be saved.
    void start();

    /// The partitions must stand at one time.
    void save(const std::string& path, VectorSidecar* sidecar = nullptr);
    std::string saveToMemory();
    /// As Partitions::run, with the checkpoints that fall due.
    StopReason run(std::optional<SimTime> target);
    /// Before a single step: writes those that are due before the next event.
    std::optional<StopReason> runUpToNextEvent();

private:
    void beginRestoring(std::string name, const std::function<CheckpointFile()>& read);
    /// Adds the name of the open checkpoint to any Error of the step.
    void explainRestoring(const std::function<void()>& step) const;
    std::string nameFile(std::string_view moment) const;
    VectorSidecar* getSidecar();
    /// Throws in every process if any cannot be saved.
    std::string writeProcessState(bool checksAllInputs, std::string_view failure);
    /// Runs the partitions that lag up to the time of the others. Gives the reason if the run ends on the way.
    std::optional<StopReason> alignClocks(bool& isHalted);
    /// Logs a warning and gives false if the checkpoint cannot be written.
    bool trySavingLatest();

    WhileStill whileStill_;
    Network& network_;
    Partitions& partitions_;
    Fingerprint* fingerprint_;
    EventLoop& loop_;
    bool areOn_ = false;
    bool expectsSaving_ = true;
    bool hasSavedAtStop_ = false;
    std::string label_;
    std::string file_;
    std::optional<std::string> source_;
    std::vector<SimTime> times_;  ///< The times of checkpoint-at that are yet to come, the latest first.
    std::optional<std::chrono::nanoseconds> interval_;
    std::unique_ptr<IntervalTimer> timer_;
    std::uint64_t seedSetOfBuild_;
    VectorSidecar sidecar_;
    std::unique_ptr<Restorer> restorer_;
    std::string restoredName_;  ///< Its path in quotes, or "the snapshot".
};

}  // namespace tickwork::detail
