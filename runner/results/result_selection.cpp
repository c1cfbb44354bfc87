#include "results/result_selection.h"

#include <algorithm>
#include <unordered_map>

namespace tickwork::detail {

std::string withoutIndices(std::string_view path) {
    std::string pattern;
    bool isInIndex = false;
    for (const char c : path) {
        isInIndex = isInIndex && c != ']';
        if (!isInIndex) pattern += c;
        if (c == '[' && !isInIndex) pattern += '*';
        isInIndex = isInIndex || c == '[';
    }
    return pattern;
}

ModuleSelection selectModules(const ResultData& data, std::size_t room,
                              const std::function<std::size_t(const ModuleResults&)>& sizeOf) {
    struct Candidate {
        std::size_t rank;  ///< Among the modules with the same pattern.
        const std::pair<const std::string, ModuleResults>* module;
    };
    std::vector<Candidate> candidates;
    std::unordered_map<std::string, std::size_t> seen;
    for (const auto& module : data.modules) {
        if (sizeOf(module.second) > 0) candidates.push_back({seen[withoutIndices(module.first)]++, &module});
    }
    std::stable_sort(candidates.begin(), candidates.end(), [](auto& a, auto& b) { return a.rank < b.rank; });

    ModuleSelection selection;
    std::size_t used = 0;
    for (const Candidate& candidate : candidates) {
        if (used < room) selection.modules.push_back(candidate.module);
        (used < room ? used : selection.leftOut) += sizeOf(candidate.module->second);
    }
    std::sort(selection.modules.begin(), selection.modules.end(),
              [](auto* a, auto* b) { return NaturalOrder{}(a->first, b->first); });
    return selection;
}

}  // namespace tickwork::detail
