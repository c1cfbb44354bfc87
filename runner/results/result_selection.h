#pragma once

#include <tickwork/embedding/result_data.h>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::detail {

/// "Net.host[*].app" for "Net.host[7].app".
std::string withoutIndices(std::string_view path);

struct ModuleSelection {
    std::vector<const std::pair<const std::string, ModuleResults>*> modules;  ///< In their order.
    std::size_t leftOut = 0;                                                  ///< The summed size of the others.
};

/// The modules whose results to show if there is room for only so many. Long module vectors give way first, so that
/// a thousand hosts do not crowd out the one server. Modules of size 0 are never chosen.
ModuleSelection selectModules(const ResultData& data, std::size_t room,
                              const std::function<std::size_t(const ModuleResults&)>& sizeOf);

inline std::size_t countScalars(const ModuleResults& results) { return results.scalars.size(); }

}  // namespace tickwork::detail
