#pragma once

#include <string>
#include <vector>

namespace tickwork {

/// One column of a `settings-file`.
struct SettingsColumn {
    std::string name;
    std::vector<std::string> values;  ///< As ini text.
};

/// At namespace scope: provides the function that reads a `settings-file`. The library has one, beside its reader of
/// CSV files, which this layer cannot see.
class SettingsReader {
public:
    /// Gives columns of equal length, or throws Error.
    using Read = std::vector<SettingsColumn> (*)(const std::string& path);

    explicit SettingsReader(Read read);
};

}  // namespace tickwork
