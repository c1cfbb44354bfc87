

#include <tickwork/detail/handler.h>
#include <tickwork/model/param.h>

#include "located_error.h"
#include "network.h"
#include "parameter_changes.h"

#include <algorithm>
#include <climits>

namespace tickwork::detail {
namespace {

const Option deepestNestingOption{{.name = "max-module-nesting",
                                   .type = OptionType::Integer,
                                   .defaultValue = "500",
                                   .doc = "How deep modules may be nested. Stops a build() that adds itself."}};

ChildGroup& findGroupFor(Family& family, const Module& parent, std::string_view name, bool isElement,
                         bool isNamedAfterPort) {
    if (const auto found = family.groups.find(name); found != family.groups.end()) {
        if (isElement && found->second.isVector) return found->second;
        const char* hint =
            parent.getEventNumber() != 0 ? "; a deleted one keeps its name until the handler returns" : "";
        throw Error(fmt::format("{} already has a child named '{}'{}", parent.getFullPath(), name, hint));
    }
    if (!isNamedAfterPort && (name.empty() || name.find_first_of(".[]") != std::string_view::npos)) {
        throw Error(fmt::format("'{}' cannot name a module: a name is not empty, and has no dot or bracket", name));
    }
    auto& [key, group] = *family.groups.emplace(name, ChildGroup{}).first;
    group.name = &key;
    group.isVector = isElement;
    return group;
}

thread_local Module* innermostBuilder = nullptr;

std::string describeBuilding(const Construction& construction) {
    const std::string parent = construction.parent != nullptr ? construction.parent->getFullPath() + "." : "";
    const Partition& partition = construction.partition;
    const std::uint64_t event = partition.getEventNumber();
    const std::string moment = event != 0 ? fmt::format(", at t={}, event #{}", partition.getTime(), event) : "";
    return fmt::format("while building {}{}{}", parent, joinFullName(*construction.group.name, construction.index),
                       moment);
}

}  // namespace

Blueprint::~Blueprint() = default;

Construction*& Construction::current() {
    thread_local Construction* innermost = nullptr;
    return innermost;
}

ModuleTree::ModuleTree(Network& network)
    : network_(network),
      deepestNesting_(*network.run.config.getInteger(deepestNestingOption)),
      hasParameterPlans_(ParameterChanges::arePlanned(network.run.config)) {}

Module* ModuleTree::findBuilder() {
    return Construction::current() != nullptr ? Construction::current()->module : innermostBuilder;
}

std::string_view ModuleTree::getFirstName(const Module* parent, std::string_view path) {
    constexpr std::string_view ending = ".link";
    if (const std::size_t start = path.find(ending); parent != nullptr && start != std::string_view::npos) {
        const std::string_view name = path.substr(0, path.find('.', start + 1));
        if (parent->findChild(name) != nullptr) return name;
    }
    return path.substr(0, path.find('.'));
}

Module& ModuleTree::find(std::string_view path) const {
    Module* module = nullptr;
    for (std::size_t start = 0; start <= path.size();) {
        const std::string_view name = getFirstName(module, path.substr(start));
        Module* const root = getRoot();
        if (root == nullptr)
            throw Error(
                fmt::format("there is no module '{}', as the network is not built yet, or is being destroyed", path));
        Module* next = module != nullptr ? module->findChild(name) : root->getName() == name ? root : nullptr;
        if (next == nullptr) {
            std::vector<std::string> names;
            if (module != nullptr) module->forEachChild([&](Module& child) { names.push_back(child.getFullName()); });
            throw Error(fmt::format("there is no module '{}'{}", path,
                                    module != nullptr ? suggestNames(name, names)
                                                      : fmt::format("; paths start with '{}'", root->getName())));
        }
        module = next;
        start += name.size() + 1;
    }
    return *module;
}

Module& ModuleTree::createRoot(ModelPartition& partition, std::string_view name, const Blueprint& blueprint) {
    rootName_ = name;
    rootGroup_.name = &rootName_;
    Construction construction{partition, nullptr, rootGroup_, -1, blueprint.assignments};
    try {
        root_ = construct(construction, blueprint);
        build(*root_);
    } catch (...) {
        rethrowAt(describeBuilding(construction));
    }
    return *root_;
}

Module& ModuleTree::createChild(Module& parent, std::string_view name, bool isElement, const Blueprint& blueprint) {
    std::int64_t depth = 0;
    for (const Module* above = &parent; above != nullptr; above = above->parent_) ++depth;
    if (depth > deepestNesting_) {
        throw LocatedError(
            fmt::format("modules are nested over {} deep, which is max-module-nesting; does {} add itself?",
                        deepestNesting_, parent.getClassName()));
    }
    if (parent.phase_ >= ModulePhase::Finishing) {
        throw Error(fmt::format("cannot add '{}' to {}, which has finished", name, parent.getFullPath()));
    }

    std::unique_ptr<Family>& family = extrasOf(parent).family;
    if (!family) family = std::make_unique<Family>();
    ChildGroup& group = findGroupFor(*family, parent, name, isElement, blueprint.isNamedAfterPort);
    if (group.nextIndex == INT_MAX)
        throw Error(fmt::format("the vector '{}' has used all its {} indices", name, INT_MAX));
    const int index = isElement ? group.nextIndex : -1;
    group.nextIndex = index + 1;

    Construction construction{*parent.partition_, &parent, group, index, blueprint.assignments};
    Module* child = nullptr;
    try {
        const bool isAlone = isRanked_ && parent.phase_ >= ModulePhase::Built;
        // Before the constructor can move from them.
        auto arguments = isAlone && blueprint.keepArguments && isAllListed_ ? blueprint.keepArguments() : nullptr;
        child = family->children.emplace_back(construct(construction, blueprint)).get();
        if (isAlone && isAllListed_) {
            historyOf(*child).wasAddedAlone = true;
            historyOf(*child).arguments = std::move(arguments);
        }
        child->place_ = static_cast<std::uint32_t>(family->children.size() - 1);
        if (!isElement) group.single = child;
        if (group.elements) group.elements->emplace(index, child);
        build(*child);
    } catch (...) {
        // A handler may catch the error and go on, so nothing half made stays.
        const std::string place = describeBuilding(construction);
        if (child != nullptr) {
            remove(*child);
        } else if (!isElement) {
            family->groups.erase(family->groups.find(name));
        }
        rethrowAt(place);
    }
    if (hasStarted_ && parent.phase_ >= ModulePhase::Built) {
        noteChange(parent).added.emplace_back(*child);
    }
    return *child;
}

int ModuleTree::getNextIndex(const Module& parent, std::string_view name) {
    if (!parent.extras_ || !parent.extras_->family) return 0;
    const auto& groups = parent.extras_->family->groups;
    const auto found = groups.find(name);
    return found != groups.end() ? found->second.nextIndex : 0;
}

std::unique_ptr<Module> ModuleTree::construct(Construction& construction, const Blueprint& blueprint) {
    construction.outer = std::exchange(Construction::current(), &construction);
    const Finally leave{[&] { Construction::current() = construction.outer; }};

    std::unique_ptr<Module> module = blueprint.construct();
    for (const Assign& assignment : blueprint.assignments) {
        if (findParameter(*module, assignment.name) == nullptr) throwNoParameter(*module, assignment.name);
    }
    module->forEachMember([](Member& member) {
        if (member.getKind() == MemberKind::Parameter) static_cast<Parameter&>(member).resolve();
    });
    if (adjustNewModule_) adjustNewModule_(*module);
    return module;
}

void ModuleTree::build(Module& module) const {
    const Finally leave{[outer = std::exchange(innermostBuilder, &module)] { innermostBuilder = outer; }};
    module.phase_ = ModulePhase::Building;
    if (hasParameterPlans_) ParameterChanges::plan(module);
    module.forEachMember([](Member& member) { member.attach(); });
    module.build();
    module.phase_ = ModulePhase::Built;
}

}  // namespace tickwork::detail
