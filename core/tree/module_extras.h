#pragma once

#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include "keyed_events.h"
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
    const std::string* name = nullptr;
    bool isVector = false;
    int nextIndex = 0;
    Module* single = nullptr;
    /// The elements by index. Filled when one is first looked for, and kept up from then on.
    std::optional<std::unordered_map<int, Module*>> elements = {};
    /// What the views of the vector show, which ends with the element of index `lastViewed`.
    std::weak_ptr<ViewedModules> viewed = {};
    int lastViewed = -1;
};

/// Tells a child from the earlier ones of its name, in bounded memory.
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

struct Family {
    /// In creation order. A deleted child leaves a gap until gaps are many and nobody is walking the list.
    std::vector<std::unique_ptr<Module>> children;
    std::size_t gaps = 0;
    int walkers = 0;
    Generations generations;
    std::map<std::string, ChildGroup, std::less<>> groups;
};

struct Subscribers;

/// What may use the members of any module around it, and so is destroyed before all that go with its own.
struct Residents {
    virtual ~Residents() = default;
};

/// What makes a module of addByTypename again.
class RegisteredClass final : public KeptArguments {
public:
    explicit RegisteredClass(std::string name) : name_(std::move(name)) {}
    void save(StateWriter& out) const override { out.write(name_); }
    std::unique_ptr<Module> construct() override { return ClassRegistration::find<Module>(name_).create<Module>(); }

private:
    std::string name_;
};

struct ChangedParameter {
    std::string configured;  ///< Its first setting; see SavedParameter.
    std::string iniFile;
};

/// How a module differs from what building the network again would make.
struct ModuleHistory {
    /// Its parent's build() did not make it. Without `arguments`, nothing can make it again.
    bool wasAddedAlone = false;
    std::unique_ptr<KeptArguments> arguments;
    std::map<std::string, ChangedParameter> parameters;
    std::vector<std::unique_ptr<Member>> plans;
    std::string lostMember;
};

/// What only some modules need.
struct ModuleExtras {
    std::optional<Rng> firstStream;
    std::unique_ptr<std::map<int, Rng>> furtherStreams;
    /// Tells this module from earlier ones of the same path.
    std::uint64_t incarnation = 0;
    std::uint64_t fingerprint = 0;
    std::unique_ptr<Family> family;
    std::unique_ptr<MemberIndex> memberIndex;
    std::shared_ptr<Subscribers> subscribers;
    std::unique_ptr<KeyedEvents> keyedEvents;
    std::unique_ptr<Residents> processes;
    std::shared_ptr<bool> isAlive;
    std::vector<std::unique_ptr<Port>> collectors;
    std::unique_ptr<ModuleHistory> history;
};

ModuleHistory& historyOf(const Module& module);
/// Null if it has needed none so far.
inline ModuleHistory* findHistory(const Module& module) {
    const ModuleExtras* extras = findExtras(module);
    return extras != nullptr ? extras->history.get() : nullptr;
}

}  // namespace tickwork::detail
