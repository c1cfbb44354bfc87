#pragma once

#include <tickwork/model/module.h>

#include "extension.h"
#include "members.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace tickwork::detail {

/// The children that have one name: a single module, or the elements of a vector.
struct ChildGroup {
    void addToIndex(Module& element);

    const std::string* name = nullptr;
    bool isVector = false;
    int nextIndex = 0;
    Module* single = nullptr;
    /// The elements by index. Null until ChildList::isIndexed is set.
    std::unique_ptr<std::unordered_map<int, Module*>> elements = {};
    /// The elements that addVector made, up to the index `lastViewed`, for as long as a ModuleVector refers to them.
    std::weak_ptr<ViewedModules> viewed = {};
    int lastViewed = -1;
};

/// Numbers the successive children of one name, so that each gets random streams of its own. Its memory is bounded.
class Generations {
public:
    std::uint64_t of(const std::string& name) const {
        const auto found = ended_.find(name);
        return base_ + (found != ended_.end() ? found->second : 0);
    }
    void end(const std::string& name) {
        ++endings_;
        ++ended_[name];
        if (ended_.size() <= mostNames) return;
        // All names move on together, to a number that none has had.
        base_ = endings_;
        ended_.clear();
    }

private:
    static constexpr std::size_t mostNames = 4096;

    std::map<std::string, std::uint64_t> ended_;
    std::uint64_t endings_ = 0;
    std::uint64_t base_ = 0;
    TICKWORK_FIELDS(ended_, endings_, base_)
};

/// The children of one module. Any partition may search and walk the list at any time.
struct ChildList {
    /// In creation order. A deleted child leaves a gap until gaps are many and nobody is walking the list.
    std::vector<std::unique_ptr<Module>> modules;
    std::size_t gaps = 0;
    std::atomic<int> walkers = 0;
    std::atomic<bool> isIndexed = false;  ///< Set when an element of a vector is first looked for by its name.
    Generations generations;
    std::map<std::string, ChildGroup, std::less<>> groups;
};

/// Makes a module of addByTypename again from the name of its class.
class RegisteredClass final : public KeptArguments {
public:
    explicit RegisteredClass(std::string name) : name_(std::move(name)) {}
    void save(StateWriter& out) const override { out.write(name_); }
    std::unique_ptr<Module> construct() override { return ClassRegistration::find<Module>(name_).create<Module>(); }

private:
    std::string name_;
};

/// How a module differs from what building the network again would make.
struct ModuleHistory final : Extension {
    /// Its parent's build() did not make it. Without `arguments`, nothing can make it again.
    bool wasAddedAlone = false;
    std::unique_ptr<KeptArguments> arguments;
    SimTime timeAdded;
    std::string lostMember;  ///< The name of a parameter or statistic that was destroyed during the run.
};

/// The data that only some modules need.
struct ModuleExtras {
    std::optional<Rng> firstStream;
    std::unique_ptr<std::map<int, Rng>> furtherStreams;
    /// Tells this module from earlier ones of the same path.
    std::uint64_t incarnation = 0;
    std::unique_ptr<ChildList> children;
    std::unique_ptr<MemberIndex> memberIndex;
    std::shared_ptr<bool> isAlive;  ///< Shared with the Refs to the module.
    std::atomic<bool> hasRefs = false;
    Extensions extensions;
};

/// Null if the module has needed none so far.
inline ModuleExtras* findExtras(const Module& module) { return nodeOf(module).extras; }
ModuleExtras& addExtras(const Module& module);
inline ModuleExtras& extrasOf(const Module& module) {
    ModuleExtras* extras = findExtras(module);
    return extras != nullptr ? *extras : addExtras(module);
}

/// Null if the module has never had a child.
inline ChildList* findChildren(const Module& module) {
    const ModuleExtras* extras = findExtras(module);
    return extras != nullptr ? extras->children.get() : nullptr;
}
ChildList& childrenOf(const Module& module);

/// Null if the module has no extension of that class.
template <class T>
T* findExtension(const Module& module) {
    const ModuleExtras* extras = findExtras(module);
    return extras != nullptr ? extras->extensions.find<T>() : nullptr;
}
/// Makes it from the arguments if the module has none yet.
template <class T>
T& extensionOf(const Module& module, auto&&... arguments) {
    if (T* extension = findExtension<T>(module)) [[likely]] {
        return *extension;
    }
    return extrasOf(module).extensions.get<T>(arguments...);
}

}  // namespace tickwork::detail
