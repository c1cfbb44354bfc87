#pragma once

#include "network.h"
#include "parameter_changes.h"

#include <map>
#include <string>

namespace tickwork::detail {

/// The data files that a run has read. A checkpoint has their digests, and a restored run reads them again.
struct SavedFiles {
    static SavedFiles of(const Network& network);

    std::string folder;                          ///< Of the ini file.
    std::map<std::string, std::string> digests;  ///< By absolute path.
    TICKWORK_FIELDS(folder, digests)
};

/// Compares the data files of a restored run with those of the saved one. They may have moved along with the ini file.
class FileCheck {
public:
    explicit FileCheck(Network& network) : network_(network) {}

    /// Throws if one has changed. One that is gone is an error only when it is read.
    void requireUnchanged(const SavedFiles& saved);
    /// True if the parameter names, at its new place, the file that it named.
    bool namesMovedFile(const Parameter& parameter, const SavedParameter& saved) const;

private:
    Network& network_;
    std::map<std::string, std::string> moved_;  ///< The new paths, by the old.
};

}  // namespace tickwork::detail
