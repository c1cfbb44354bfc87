#include "unlisted_data.h"

#include <tickwork/extension/event_hash.h>

#include <boost/container/small_vector.hpp>

#include <algorithm>

namespace tickwork::detail {
namespace {

struct UnlistedHash final : Extension {
    std::uint64_t value = 0;
};

}  // namespace

UnlistedData::UnlistedData(Network& network) { onAdded(*network.tree.getRoot()); }

void UnlistedData::onAdded(Module& module) {
    remember(module);
    module.forEachChild([this](Module& child) { onAdded(child); });
}

void UnlistedData::onInitialized(Module& module) {
    if (nodeOf(module).overridesReinitialize) remember(module);
}

void UnlistedData::remember(Module& module) {
    const auto rank = static_cast<std::size_t>(rankOf(module));
    const std::optional<std::uint64_t> hash = computeHash(module);
    if (module.wasAddedInRun()) {
        if (hash) extensionOf<UnlistedHash>(module).value = *hash;
        return;
    }
    if (rank >= hashesByRank_.size()) hashesByRank_.resize(rank + 1);
    hashesByRank_[rank] = hash.value_or(0);
}

void UnlistedData::requireUnchanged(Module& module) {
    const auto* own = findExtension<UnlistedHash>(module);
    const std::uint64_t before = !module.wasAddedInRun() ? hashesByRank_[static_cast<std::size_t>(rankOf(module))]
                                 : own != nullptr        ? own->value
                                                         : 0;
    if (computeHash(module).value_or(0) == before) return;

    const bool mayRemake = nodeOf(module).overridesReinitialize;
    const std::string text = fmt::format(
        "the class {} has data that has changed since {}(), and that its TICKWORK_STATE does not list; add it there, "
        "or to TICKWORK_TRANSIENT if {}",
        module.getClassName(), mayRemake ? "initialize" : "build",
        mayRemake ? "reinitialize() makes it again" : "a restored run does not need it");
    if (!mayRemake) throw Error(text);
    if (warnedClasses_.insert(module.getClassName()).second) writeWarning(module, text);
}

std::optional<std::uint64_t> UnlistedData::computeHash(Module& module) {
    const ClassLayout& layout = (std::lock_guard{mutex_}, layouts_.of(module));
    if (layout.isLibraryClass || !layout.unlistedClass.empty()) return std::nullopt;

    const char* const object = static_cast<const char*>(dynamic_cast<const void*>(&module));
    boost::container::small_vector<ByteRange, 32> covered{layout.covered.begin(), layout.covered.end()};
    Members::forEachDeclared(module, [&](const Member& member) {
        const std::size_t start = reinterpret_cast<std::uintptr_t>(dynamic_cast<const void*>(&member)) -
                                  reinterpret_cast<std::uintptr_t>(object);
        if (start >= layout.dataSize) return;
        // A member that does not tell its size may reach up to the next listed one.
        const std::size_t size = Members::getObjectSize(member);
        const auto next = std::ranges::upper_bound(layout.covered, start, {}, &ByteRange::start);
        covered.push_back({start, size != 0 ? start + size : next->start});
    });
    std::ranges::sort(covered, {}, &ByteRange::start);

    std::optional<std::uint64_t> hash;
    std::size_t position = 0;
    for (const auto [start, end] : covered) {
        if (start > position) hash = hashText(hash.value_or(0), {object + position, start - position});
        position = std::max(position, end);
    }
    return hash;
}

}  // namespace tickwork::detail
