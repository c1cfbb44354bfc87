#include <tickwork/detail/handler.h>

#include "located_error.h"
#include "network.h"

#include <algorithm>
#include <climits>

namespace tickwork::detail {
namespace {

const Option deepestNestingOption{{.name = "max-module-nesting",
                                   .type = OptionType::Integer,
                                   .defaultValue = "500",
                                   .doc = "How deep modules may be nested. Stops a build() that adds itself."}};

ChildGroup& findGroupFor(ChildList& children, const Module& parent, std::string_view name, bool isElement,
                         bool isAuxiliary) {
    if (const auto found = children.groups.find(name); found != children.groups.end()) {
        if (isElement && found->second.isVector) return found->second;
        const char* hint =
            parent.getEventNumber() != 0 ? "; a deleted one keeps its name until the handler returns" : "";
        throw Error(fmt::format("{} already has a child named '{}'{}", parent.getFullPath(), name, hint));
    }
    if (!isAuxiliary && (name.empty() || name.find_first_of(".[]") != std::string_view::npos)) {
        throw Error(fmt::format("'{}' cannot name a module: a name is not empty, and has no dot or bracket", name));
    }
    auto& [key, group] = *children.groups.emplace(name, ChildGroup{}).first;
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

ModelPartition::ModelPartition(Network& whole, int index, std::unique_ptr<Scheduler> scheduler)
    : KernelPartition(whole.run, index, std::move(scheduler)),
      network(whole),
      names(std::make_unique<NameTable>()),
      changes(std::make_unique<TreeChanges>()) {
    getLoop().applyTreeChanges = [this] { network.tree.applyChanges(*this); };
}

ModelPartition::~ModelPartition() = default;

Construction*& Construction::current() {
    thread_local Construction* innermost = nullptr;
    return innermost;
}

ModuleTree::ModuleTree(Network& network)
    : network_(network), deepestNesting_(*network.run.config.getInteger(deepestNestingOption)) {}

std::unique_lock<std::mutex> ModuleTree::lockIfSplit() {
    return network_.run.isSplit() ? std::unique_lock{cacheMutex_} : std::unique_lock<std::mutex>{};
}

Module* ModuleTree::findBuilder() {
    return Construction::current() != nullptr ? Construction::current()->module : innermostBuilder;
}

std::string_view ModuleTree::getFirstName(const Module* parent, std::string_view path) {
    const std::size_t firstDot = path.find('.');
    for (std::size_t end = firstDot; parent != nullptr && end != std::string_view::npos;) {
        end = path.find('.', end + 1);
        if (parent->findChild(path.substr(0, end)) != nullptr) return path.substr(0, end);
    }
    return path.substr(0, firstDot);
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
    for (const Module* above = &parent; above != nullptr; above = above->getOwner()) ++depth;
    if (depth > deepestNesting_) {
        throw LocatedError(
            fmt::format("modules are nested over {} deep, which is max-module-nesting; does {} add itself?",
                        deepestNesting_, parent.getClassName()));
    }
    if (nodeOf(parent).phase >= ModulePhase::Finishing) {
        throw Error(fmt::format("cannot add '{}' to {}, which has finished", name, parent.getFullPath()));
    }

    ChildList& children = childrenOf(parent);
    ChildGroup& group = findGroupFor(children, parent, name, isElement, blueprint.isAuxiliary);
    if (group.nextIndex == INT_MAX)
        throw Error(fmt::format("the vector '{}' has used all its {} indices", name, INT_MAX));
    const int index = isElement ? group.nextIndex : -1;
    group.nextIndex = index + 1;

    Construction construction{*nodeOf(parent).partition, &parent, group, index, blueprint.assignments};
    Module* child = nullptr;
    try {
        const bool isAlone = isRanked_ && nodeOf(parent).phase >= ModulePhase::Built;
        // The arguments are copied before the constructor can move from them.
        auto arguments = isAlone && blueprint.keepArguments && isAllListed_ ? blueprint.keepArguments() : nullptr;
        child = children.modules.emplace_back(construct(construction, blueprint)).get();
        if (isAlone && isAllListed_) {
            auto& history = extensionOf<ModuleHistory>(*child);
            history.wasAddedAlone = true;
            history.timeAdded = parent.simTime();
            history.arguments = std::move(arguments);
        }
        nodeOf(*child).place = static_cast<std::uint32_t>(children.modules.size() - 1);
        if (!isElement) group.single = child;
        if (children.isIndexed) group.addToIndex(*child);
        build(*child);
        if (isAlone) extensions.forEach([child](Extension& each) { each.onAdded(*child); });
    } catch (...) {
        // A handler may catch the error and go on, so nothing half made stays.
        const std::string place = describeBuilding(construction);
        if (child != nullptr) {
            remove(*child);
        } else if (!isElement) {
            children.groups.erase(children.groups.find(name));
        }
        rethrowAt(place);
    }
    if (hasStarted_ && nodeOf(parent).phase >= ModulePhase::Built) {
        noteChange(parent).added.emplace_back(*child);
    }
    return *child;
}

int ModuleTree::getNextIndex(const Module& parent, std::string_view name) {
    const ChildList* children = findChildren(parent);
    if (children == nullptr) return 0;
    const auto found = children->groups.find(name);
    return found != children->groups.end() ? found->second.nextIndex : 0;
}

std::unique_ptr<Module> ModuleTree::construct(Construction& construction, const Blueprint& blueprint) {
    construction.outer = std::exchange(Construction::current(), &construction);
    const Finally leave{[&] { Construction::current() = construction.outer; }};

    std::unique_ptr<Module> module = blueprint.construct();
    nodeOf(*module).isAuxiliary = blueprint.isAuxiliary;
    extensions.forEach([&](Extension& each) { each.onConstructed(*module, blueprint.assignments); });
    return module;
}

void ModuleTree::build(Module& module) const {
    const Finally leave{[outer = std::exchange(innermostBuilder, &module)] { innermostBuilder = outer; }};
    nodeOf(module).phase = ModulePhase::Building;
    extensions.forEach([&module](Extension& each) { each.onBuilding(module); });
    module.forEachMember(Members::attach);
    module.build();
    nodeOf(module).phase = ModulePhase::Built;
}

}  // namespace tickwork::detail
