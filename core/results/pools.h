#pragma once

#include <tickwork/embedding/results.h>

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "tally.h"

namespace tickwork::detail {

/// The pools of a run, or one process's share of them.
struct PoolSet {
    /// If the tally does not fit the pool of that name, notes why in `conflicts`.
    void add(const std::string& name, const Tally& tally);
    void merge(const PoolSet& other);

    std::map<std::string, Tally> byName;
    std::map<std::string, std::string> conflicts;
    std::string networkPath;
    Duration measured;
    std::set<std::string> resultNames;  ///< The names of the results that were made from these pools.
    TICKWORK_FIELDS(byName, conflicts, networkPath, measured, resultNames)
};

/// Sums up the pooled recorders of each name as they end, and records the sums under the network. Thread-safe.
class Pools {
public:
    explicit Pools(Results& results) : results_(results) {}
    static Pools& of(const Module& module);

    /// Throws if the recorder, which has recorded nothing yet, does not fit its pool.
    void admit(const Recorder& recorder, const Tally& tally);
    void add(const Recorder& recorder, const Tally& tally);
    /// The pool of that name as it stands, with the recorders that are still running.
    Tally sumUp(const Recorder& recorder);

    /// Records the pools at the end of the run. A conflict is thrown when all else has been written.
    void writeAll(const Module& network);
    /// Removes the pooled results from what another process has recorded, and gives what they were made from.
    static PoolSet takeFrom(ResultData& data);
    /// Replaces the pooled results by those that include the other process's share.
    void merge(const PoolSet& theirs);

private:
    friend class SavedResults;

    void write();

    Results& results_;
    std::mutex mutex_;
    /// Until the network is split, every process does the same, and only one of them may count it.
    PoolSet beforeSplit_;
    PoolSet afterSplit_;
    PoolSet written_;
};

}  // namespace tickwork::detail
