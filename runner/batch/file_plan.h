#pragma once

#include <optional>
#include <set>
#include <string>

#include "result_set.h"
#include "run_selection.h"

namespace tickwork::detail {

/// Sees to it that no two runs write the same file, in this program or in another.
///
/// A value that an iteration lists twice makes twins: runs that the default file names cannot tell apart. The later
/// twin's files get a suffix. Any other clash comes from names that the user chose, and is an error.
class FilePlan {
public:
    /// Throws if two of the runs would write the same file.
    explicit FilePlan(const RunSelection& selection);

    bool isTwin(std::size_t runNumber) const { return twins_.contains(runNumber); }
    /// Like "-run10".
    static std::string formatTwinSuffix(std::size_t runNumber);

    /// Locks the section's result files. Each program that does runs calls it before its first. Throws if another
    /// program is writing those files with other settings. A single run takes the lock itself, and so does a run whose
    /// result-dir differs from the first run's.
    void lock();
    void unlock() { resultSet_.reset(); }
    /// Null unless the files are locked.
    const ResultSet* getResultSet() const { return resultSet_ ? &*resultSet_ : nullptr; }

private:
    std::optional<ResultPaths> findPaths(std::size_t runNumber) const;

    const RunSelection& selection_;
    std::set<std::size_t> twins_;
    std::optional<ResultSet> resultSet_;
};

}  // namespace tickwork::detail
