#include <tickwork/config/config.h>

#include "expressions/added_functions.h"
#include "expressions/literals.h"
#include "text.h"

#include <tickwork/config/input_cache.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace tickwork {

std::vector<std::string> Config::listInputFiles(const Entry& entry) const {
    // The value is not parsed: it may hold variables, and a line that never wins need not be valid.
    std::string_view rest = getCommonValue(entry);
    const auto isCalled = [&](const IniFunctionSpec& function) {
        return function.readsFile && rest.find(function.name) != ini::npos;
    };
    std::vector<std::string> files;
    if (rest.find('(') == ini::npos || std::ranges::none_of(ini::addedFunctions(), isCalled)) return files;
    try {
        for (std::size_t quote = rest.find_first_of("\"'"); quote != ini::npos; quote = rest.find_first_of("\"'")) {
            rest.remove_prefix(quote);
            std::string path = resolveInputPath(entry.location.file ? *entry.location.file : "", ini::takeString(rest));
            std::error_code missing;
            if (std::filesystem::is_regular_file(path, missing)) files.push_back(std::move(path));
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a run that evaluates the line reports it
    }
    return files;
}

}  // namespace tickwork
