#pragma once

#include <tickwork/config/config.h>
#include <tickwork/model/time.h>

#include <optional>
#include <string>

namespace tickwork {

namespace options {
extern const Option checkpointFile;

}  // namespace options

/// Controls the checkpoints that a simulation writes and reads by itself, as its options ask. It is for a program that
/// runs studies. Changes take effect only if they are made before the network is built.
class Checkpoints {
public:
    virtual bool areOn() const = 0;
    /// No checkpoint is written unless Simulation::save is called.
    virtual void switchOff() = 0;
    /// Promises that Simulation::save will not be called, so that vector samples need not be kept for it.
    virtual void forgoSaving() = 0;
    /// These two overrule `checkpoint-file` and `restore-from`.
    virtual void setFile(std::string path) = 0;
    virtual void setSource(std::optional<std::string> path) = 0;
    virtual const std::optional<std::string>& getSource() const = 0;
    /// Stores any text in the checkpoints. readCheckpointLabel() gives it back.
    virtual void setLabel(std::string label) = 0;
    /// The file that each periodic checkpoint replaces.
    virtual std::string getLatestFile() const = 0;
    /// True once this run has written that file at a limit, or by saveLatest().
    virtual bool hasSavedAtStop() const = 0;

    /// Between stepping calls, and in every process: writes the latest file, as the interval does.
    virtual void saveLatest() = 0;

protected:
    ~Checkpoints() = default;
};

/// True if `checkpoint-at`, `checkpoint-interval` or `checkpoint-file` is set.
bool asksForCheckpoints(const Config& config);
std::string readCheckpointLabel(const std::string& path);
SimTime readCheckpointTime(const std::string& path);

}  // namespace tickwork
