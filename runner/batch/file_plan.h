#pragma once

#include <tickwork/config/study.h>

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace tickwork::detail {

/// Nothing if the run's configuration has an error, which is for that run to report when its turn comes.
std::optional<Config> findRun(const Study& study, std::size_t runNumber);

/// Sees to it that no two runs write the same file.
///
/// A value that an iteration lists twice makes twins: runs that the default file names cannot tell apart. The later
/// twin's files get a suffix. Any other clash comes from names that the user chose, and is an error.
class FilePlan {
public:
    FilePlan(const Study& study, const std::vector<std::size_t>& runNumbers);

    /// Like "-run10" for a twin, and otherwise empty.
    std::string getSuffix(std::size_t runNumber) const;

private:
    std::set<std::size_t> twins_;
};

}  // namespace tickwork::detail
