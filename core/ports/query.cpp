#include <tickwork/config/error.h>
#include <tickwork/model/query.h>

#include "system_calls.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tickwork::detail {

std::string nameOfSignature(const std::type_info& argument, const std::type_info& reply) {
    return fmt::format("{}({})", nameOfType(reply), nameOfType(argument));
}

void QueryScope::requireStack() const {
    // The bound on the depth is for a stack of unlimited size.
    constexpr std::size_t stackReserve = 128 << 10;
    constexpr int deepest = 1'000'000;
    if (os::measureFreeStack() >= stackReserve && depth_ <= deepest) return;

    std::vector<std::string> cycle{query_.getFullPath()};
    const QueryScope* each = outer_;
    for (; each != nullptr && &each->query_ != &query_; each = each->outer_)
        cycle.push_back(each->query_.getFullPath());
    if (each == nullptr) {
        throw Error(fmt::format("a chain of {} queries, up to {}, has used up the stack; `ulimit -s` gives it more",
                                depth_, cycle[0]));
    }
    std::reverse(cycle.begin() + 1, cycle.end());
    constexpr std::size_t mostShown = 10;
    if (cycle.size() > mostShown + 1) {
        cycle[mostShown] = fmt::format("{} more", cycle.size() - mostShown);
        cycle.resize(mostShown + 1);
    }
    throw Error(fmt::format("queries ask each other without end, {} deep by now: {} -> {}", depth_,
                            fmt::join(cycle, " -> "), cycle[0]));
}

}  // namespace tickwork::detail
