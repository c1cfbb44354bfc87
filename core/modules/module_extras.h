#pragma once

#include <tickwork/core/module.h>
#include <tickwork/core/port.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace tickwork::detail {

/// The children that have one name: a single module, or the elements of a vector.
struct ChildGroup {
    std::string_view name;
    bool isVector = false;
    int nextIndex = 0;
    Module* single = nullptr;
    /// The elements by index. Filled when one is first looked for, and kept up from then on.
    std::optional<std::unordered_map<int, Module*>> elements = {};
};

struct Family {
    /// In creation order. A deleted child leaves a gap until gaps are many and nobody is walking the list.
    std::vector<std::unique_ptr<Module>> children;
    std::size_t gaps = 0;
    int walkers = 0;
    std::uint64_t deletions = 0;
    std::map<std::string, ChildGroup, std::less<>> groups;
};

/// What only some modules need.
struct ModuleExtras {
    std::optional<Rng> firstStream;
    std::vector<std::pair<int, std::unique_ptr<Rng>>> furtherStreams;
    /// Tells this module from earlier ones of the same path.
    std::uint64_t incarnation = 0;
    std::uint64_t fingerprint = 0;
    std::unique_ptr<Family> family;
    std::shared_ptr<bool> isAlive;
    std::vector<std::unique_ptr<Port>> collectors;
};

}  // namespace tickwork::detail
