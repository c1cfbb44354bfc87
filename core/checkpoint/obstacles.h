#pragma once

#include <tickwork/model/fields.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tickwork::detail {

/// Why a run cannot be saved: each reason, with the paths of the modules or members that it applies to.
struct Obstacles {
    struct Places {
        std::vector<std::string> first;
        std::uint64_t count = 0;
        TICKWORK_FIELDS(first, count)
    };

    void add(std::string reason, std::string path);
    void merge(const Obstacles& other);
    /// A line for each reason.
    std::string str() const;

    std::map<std::string, Places> byReason;
    TICKWORK_FIELDS(byReason)
};

}  // namespace tickwork::detail
