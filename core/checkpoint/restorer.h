#pragma once

#include "checkpoint_file.h"
#include "fingerprint.h"
#include "saved_subscriptions.h"
#include "tree_restorer.h"

#include <list>

#include <tickwork/model/param.h>

namespace tickwork::detail {

/// Puts the state of a checkpoint into a network that has been built, and is neither initialised nor split.
class Restorer {
public:
    Restorer(CheckpointFile file, Network& network);
    Restorer(const Restorer&) = delete;
    Restorer& operator=(const Restorer&) = delete;
    ~Restorer();

    const SavedRun& getSavedRun() const { return readers_.front().savedRun; }
    /// Throws if the checkpoint is of another network, other settings or other data. Leaves the model as it is.
    void check(TieOrder tieOrder, bool hasFingerprint);
    /// The order of ties has been chosen by now.
    void apply(Fingerprint* fingerprint);

private:
    /// The early pass restores state for reinitialize() to read, and skips the members that reinitialize() has yet to
    /// make. The final pass overwrites whatever reinitialize() has changed.
    enum class Pass : std::uint8_t { Early, Final };

    void reinitialize();
    void restoreParameters(const SavedModule& saved, Pass pass);
    void restoreMembers(const SavedModule& saved, Pass pass);
    void restoreLinks(Port& port, CheckpointReader& in);
    void restoreKernelState(const SavedModule& saved);
    void restoreStreams(Module& module, CheckpointReader& in);
    void restoreEvents(CheckpointReader& in);

    const CheckpointFile file_;
    Network& network_;
    Layouts layouts_;
    SavedModules modules_;
    std::list<CheckpointReader> readers_;
    /// It is applied only around the decoding, as the model's own code must encode as it always does.
    CheckpointCoding coding_{file_.getVersion(), 0};
    TreeRestorer tree_{network_, layouts_, modules_, coding_};
    SavedSubscriptions subscriptions_;
    std::vector<Parameter*> changedParameters_;
};

}  // namespace tickwork::detail
