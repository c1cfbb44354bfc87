#include "tree_restorer.h"

#include <tickwork/extension/carrier.h>

#include "keyed_events.h"
#include "parameter_changes.h"

namespace tickwork::detail {
namespace {

void forEachSavedParameter(const SavedModule& saved, const auto& visit) {
    for (CheckpointReader& in = saved.reader->at(saved.parameters); !in.bytes.empty();) visit(SavedParameter::read(in));
}

template <class Content>
const Content& findSavedEntry(std::string_view name) {
    if (const auto* content = TypeEntry::find<Content>(name)) return *content;
    throw Error("it was added during the run, and this program adds no such module with such arguments");
}

}  // namespace

/// Ties each module that is made again to its record, before its build() runs.
class TreeRestorer::Adjuster final : public Extension {
public:
    explicit Adjuster(TreeRestorer& restorer) : restorer_(restorer) {}
    void onConstructed(Module& module, const std::vector<Assign>& /*assignments*/) override {
        restorer_.adjust(module);
    }

private:
    TreeRestorer& restorer_;
};

void TreeRestorer::match(const std::unordered_set<std::uint32_t>& goneRanks, const FileCheck& files) {
    std::uint32_t nextRank = 0;
    const std::function<void(Module&, bool)> visit = [&](Module& module, bool isGone) {
        const std::uint32_t rank = nextRank++;
        if (!isGone && goneRanks.contains(rank) && rank != 0) {
            isGone = true;
            gone_.emplace_back(module);
        }
        if (!isGone) {
            SavedModule* saved = modules_.find(module.getFullPath());
            if (saved == nullptr || saved->origin != ModuleOrigin::Start) {
                throw Error(fmt::format("the network has a module {}, which the saved one had not{}",
                                        module.getFullPath(),
                                        rank == 0 ? fmt::format("; that was {}", modules_.all.front().path) : ""));
            }
            saved->module = &module;
            requireSameClass(module, *saved);
            forEachSavedParameter(*saved, [&](const SavedParameter& parameter) {
                const Parameter* own = findParameter(module, parameter.name);
                if (own == nullptr || files.namesMovedFile(*own, parameter)) return;
                ParameterChanges::requireCompatible(*own, parameter);
                if (!layouts_.of(module).isLibraryClass) ParameterChanges::requireSameBuild(*own, parameter);
            });
            if (saved->rank != rank && misplaced_ == nullptr) misplaced_ = saved;
        }
        module.forEachChild([&](Module& child) { visit(child, isGone); });
    };
    visit(*tree_.getRoot(), false);
    for (const SavedModule& saved : modules_.all) {
        if (saved.origin == ModuleOrigin::Start && saved.module == nullptr) {
            throw Error(fmt::format("it has a module {}, which the network lacks", saved.path));
        }
    }
    if (misplaced_ != nullptr) throw Error(fmt::format("{} is built at another place in the order", misplaced_->path));
}

void TreeRestorer::requireSameClass(Module& module, const SavedModule& saved) {
    const ClassLayout& layout = layouts_.of(module);
    SavedClass& savedClass = *saved.savedClass;
    if (savedClass.matched == &layout) return;
    if (layout.name != savedClass.name) {
        throw Error(fmt::format("{} is a {}, and was a {}", saved.path, layout.name, savedClass.name));
    }
    if (!layout.unlistedClass.empty()) {
        throw Error(
            fmt::format("the class {} of {} has no TICKWORK_STATE of its own", layout.unlistedClass, saved.path));
    }
    const auto describe = [](const auto& fields, std::size_t i) {
        return i < fields.size() ? fmt::format("'{}' ({})", fields[i].first, fields[i].second) : "nothing";
    };
    for (std::size_t i = 0; i < std::max(layout.fields.size(), savedClass.fields.size()); ++i) {
        if (describe(layout.fields, i) == describe(savedClass.fields, i)) continue;
        throw Error(fmt::format("the TICKWORK_STATE of {}, a {}, has {} where it had {}", saved.path, layout.name,
                                describe(layout.fields, i), describe(savedClass.fields, i)));
    }
    savedClass.matched = &layout;
}

void TreeRestorer::reshape() {
    for (const Ref<Module>& module : gone_) tree_.remove(*module);
    const auto resizeAll = [this] {
        for (const SavedModule& saved : modules_.all) {
            if (saved.module != nullptr) resizePortVectors(saved);
        }
    };
    resizeAll();
    const auto isLate = [](const SavedModule& saved) { return saved.origin != ModuleOrigin::Start; };
    if (std::ranges::none_of(modules_.all, isLate)) return;

    tree_.extensions.get<Adjuster>(*this);
    const Finally done{[this] { tree_.extensions.remove<Adjuster>(); }};
    makeAll(ModuleOrigin::Recipe);
    // Their build() may have added children to other modules. Those that still existed have records of their own.
    removeUnsaved(*tree_.getRoot());
    resizeAll();
    makeAll(ModuleOrigin::Carrier);
    removeUnsaved(*tree_.getRoot());
    for (const SavedModule& saved : modules_.all) {
        if (!isLate(saved)) continue;
        if (!saved.remade)
            throw Error(fmt::format("it has a module {}, which its parent no longer builds", saved.path));
        requireSameClass(*saved.module, saved);
    }
    sortChildren(*tree_.getRoot());
}

void TreeRestorer::makeAll(ModuleOrigin origin) {
    std::vector<SavedModule*> waiting;
    for (SavedModule& saved : modules_.all) {
        if (saved.origin == origin) waiting.push_back(&saved);
    }
    while (!waiting.empty()) {
        std::vector<SavedModule*> later;
        for (SavedModule* saved : waiting) {
            restoreAt(saved->path, {}, [&] {
                if (postponeOrMake(*saved)) later.push_back(saved);
            });
        }
        if (later.size() == waiting.size()) {
            throw Error(fmt::format("{} cannot be made again, as a module that it needs cannot", later.front()->path));
        }
        waiting = std::move(later);
    }
}

bool TreeRestorer::postponeOrMake(SavedModule& saved) {
    const SavedModule* savedParent = modules_.find(saved.getParentPath());
    StateReader::require(savedParent != nullptr && saved.index < INT_MAX - 1);
    Module* parent = savedParent->module;
    if (parent == nullptr) return true;

    Blueprint blueprint;
    forEachSavedParameter(saved, [&](const SavedParameter& parameter) {
        if (parameter.isFromParent) blueprint.assignments.push_back(ParameterChanges::toAssignment(parameter));
    });
    CheckpointReader& in = saved.reader->at(saved.recipe);
    in.takeMissing();
    const SimTime now = parent->simTime();
    const SimTime timeAdded = coding_.getVersion() > 1 ? in.take<SimTime>() : now;
    StateReader::require(timeAdded >= in.savedRun.startTime && timeAdded <= now);
    std::unique_ptr<KeptArguments> arguments;
    coding_.apply([&] { arguments = findSavedEntry<Recipe>(in.readName()).read(in); });
    const bool isCarrier = saved.origin == ModuleOrigin::Carrier;
    const MakeCarrierPorts makePorts = isCarrier ? findSavedEntry<MakeCarrierPorts>(in.readName()) : nullptr;
    Port* from = isCarrier ? in.readPort() : nullptr;
    Port* to = isCarrier ? in.readPort() : nullptr;
    if (in.takeMissing()) return true;

    if (Module* unsaved = parent->findChild(joinFullName(saved.name, saved.index))) {
        StateReader::require(unsaved->wasAddedInRun() && !saved.remade);
        tree_.remove(*unsaved);
    }
    blueprint.construct = [&arguments, isCarrier] {
        std::unique_ptr<Module> module = arguments->construct();
        StateReader::require((dynamic_cast<Carrier*>(module.get()) != nullptr) == isCarrier);
        return module;
    };
    making_ = &saved;
    // The constructor and build() may look at the clock. The events that they schedule are dropped later.
    partitionOf(*parent).setTime(timeAdded);
    const Finally resetClock{[&] { partitionOf(*parent).setTime(now); }};
    if (isCarrier) {
        StateReader::require(from != nullptr && to != nullptr && from->getOwner() == parent && saved.index < 0 &&
                             from->getMessageType().info == to->getMessageType().info);
        addCarrier(*from, *to, blueprint, makePorts, std::string{saved.name});
    } else {
        if (saved.index >= 0) reserveVector(*parent, saved.name).nextIndex = saved.index;
        tree_.createChild(*parent, saved.name, saved.index >= 0, blueprint);
    }
    StateReader::require(static_cast<bool>(saved.remade));
    extensionOf<ModuleHistory>(*saved.module).arguments = std::move(arguments);

    const std::function<void(Module&)> resizeInside = [&](Module& module) {
        const SavedModule* inside = modules_.find(module.getFullPath());
        if (inside != nullptr && inside->module == &module) resizePortVectors(*inside);
        module.forEachChild(resizeInside);
    };
    resizeInside(*saved.module);
    return false;
}

ChildGroup& TreeRestorer::reserveVector(Module& parent, std::string_view name) {
    const auto [entry, isNew] = childrenOf(parent).groups.emplace(name, ChildGroup{.isVector = true});
    entry->second.name = &entry->first;
    if (!entry->second.isVector) throw Error(fmt::format("'{}' was a vector of modules", name));
    return entry->second;
}

void TreeRestorer::adjust(Module& module) {
    SavedModule* saved = modules_.find(module.getFullPath());
    if (saved == nullptr) return;
    const SavedModule* savedParent =
        saved->origin == ModuleOrigin::BuildOfParent ? modules_.find(saved->getParentPath()) : nullptr;
    const bool isByParent = savedParent != nullptr && savedParent->module == module.getOwner() &&
                            phaseOf(*module.getOwner()) < ModulePhase::Built;
    if (saved != making_ && !isByParent) return;
    if (saved == making_) making_ = nullptr;
    saved->module = &module;
    saved->remade = module;
    extrasOf(module).incarnation = saved->incarnation;
}

void TreeRestorer::adjust(Parameter& parameter) const {
    const Module& module = *parameter.getOwner();
    if (ModuleTree::findBuilder() == nullptr || (!parameter.isMutable() && !module.wasAddedInRun())) return;
    const SavedModule* saved = modules_.find(module.getFullPath());
    if (saved == nullptr || (saved->origin != ModuleOrigin::Start) != module.wasAddedInRun()) return;
    forEachSavedParameter(*saved, [&](const SavedParameter& each) {
        if (each.name == parameter.getName()) ParameterChanges::takeBuiltSetting(parameter, each);
    });
}

void TreeRestorer::resizePortVectors(const SavedModule& saved) {
    for (CheckpointReader& in = saved.reader->at(saved.members); !in.bytes.empty();) {
        const SavedMember member = SavedMember::read(in);
        if (member.elements < 0) continue;
        const auto isVector = [](Member& each) { return Members::countElements(each) >= 0; };
        if (Member* vector = Members::find(*saved.module, member.name, isVector))
            Members::resize(*vector, member.elements);
    }
}

void TreeRestorer::removeUnsaved(Module& module) {
    module.forEachChild([this](Module& child) {
        const SavedModule* saved = child.wasAddedInRun() ? modules_.find(child.getFullPath()) : nullptr;
        if (!child.wasAddedInRun() || (saved != nullptr && saved->remade.get() == &child)) return removeUnsaved(child);
        tree_.remove(child);
    });
}

void TreeRestorer::sortChildren(Module& module) {
    if (findChildren(module) == nullptr) return;
    ChildList& children = childrenOf(module);
    std::erase(children.modules, nullptr);
    children.gaps = 0;
    for (const std::unique_ptr<Module>& child : children.modules) {
        nodeOf(*child).place =
            child->wasAddedInRun() ? static_cast<std::uint32_t>(modules_.find(child->getFullPath())->place) : 0;
    }
    std::ranges::stable_sort(children.modules, {}, [](const auto& child) { return nodeOf(*child).place; });
    for (std::uint32_t place = 0; const std::unique_ptr<Module>& child : children.modules) {
        nodeOf(*child).place = place++;
        sortChildren(*child);
    }
}

void TreeRestorer::dropEvents(Module& module) {
    Members::forEachDeclared(module, [](Member& member) {
        if (member.getKind() == MemberKind::Timer) static_cast<Timer&>(member).cancel();
    });
    if (ModuleExtras* extras = findExtras(module)) extras->extensions.remove<KeyedEvents>();
    if (auto* carrier = dynamic_cast<Carrier*>(&module)) dropMessages(*carrier);
}

}  // namespace tickwork::detail
