#include <tickwork/detail/handler.h>
#include <tickwork/model/registry.h>

#include "located_error.h"
#include "network.h"

#include <algorithm>

namespace tickwork {
namespace {

const Option typenameOption{{.name = "typename",
                             .type = OptionType::String,
                             .doc = "The registered class of a module that is added with addByTypename.",
                             .perObject = true,
                             .isAlwaysRead = true}};

constexpr detail::Recipe registeredClassRecipe{[](StateReader& in) -> std::unique_ptr<detail::KeptArguments> {
    return std::make_unique<detail::RegisteredClass>(in.take<std::string>());
}};
const detail::TypeEntry registeredClassEntry{typeid(detail::RegisteredClass), registeredClassRecipe};

detail::Construction& claimConstruction(Module& module) {
    detail::Construction* construction = detail::Construction::current();
    if (construction == nullptr || construction->module != nullptr) {
        throw Error("a module is made by add<T>() or Simulation::build<T>(), and cannot be a variable or a member");
    }
    construction->module = &module;
    return *construction;
}

}  // namespace

void detail::throwIndexOutOfRange(std::ptrdiff_t index, std::size_t size) {
    throw Error(fmt::format("index {} is outside a vector of {} modules or ports{}", index, size,
                            size == 0 ? "; a port vector grows by resize() or append()" : ""));
}

int detail::checkVectorSize(std::string_view name, Ticks size) {
    // An event has room for the number of this many ports.
    constexpr Ticks mostElements = Ticks{1} << (32 - KernelEvent::flagBits);
    if (size < 0 || size > mostElements) {
        throw Error(fmt::format("the vector '{}' cannot have {} elements; it takes 0 to {}", name, size, mostElements));
    }
    return static_cast<int>(size);
}

void detail::ViewedModules::throwDeleted(std::size_t index) const {
    throw Error(
        fmt::format("{}[{}] is used after it was deleted; a Ref tells whether its module is still there", path, index));
}

void detail::ViewedModules::save(const ViewedModules* viewed, StateWriter& out) {
    out.write(viewed != nullptr);
    if (viewed != nullptr) out.write(viewed->path, viewed->elements);
}

std::shared_ptr<const detail::ViewedModules> detail::ViewedModules::restore(StateReader& in) {
    if (!in.take<bool>()) return nullptr;
    auto viewed = std::make_shared<ViewedModules>();
    in.read(viewed->path, viewed->elements);
    const auto last = std::find_if(viewed->elements.rbegin(), viewed->elements.rend(), std::identity{});
    if (last == viewed->elements.rend()) return viewed;
    StateReader::require((*last)->getOwner() != nullptr);
    ChildGroup& group = *nodeOf(**last).group;
    if (auto shared = group.viewed.lock()) return shared;
    group.viewed = viewed;
    group.lastViewed = (*last)->getIndex();
    return viewed;
}

std::shared_ptr<const bool> detail::getAliveFlag(const Module& module) {
    ModuleExtras& extras = extrasOf(module);
    networkOf(module).tree.fillOnce(extras.hasRefs, [&extras] { extras.isAlive = std::make_shared<bool>(true); });
    return extras.isAlive;
}

void detail::throwEmptyRef(const std::type_info& type) {
    throw Error(fmt::format("a Ref<{}> is used that is empty, or whose module has been deleted", demangle(type)));
}

Module::Module() {
    const detail::Construction& construction = claimConstruction(*this);
    detail::Network& network = construction.partition.network;
    treeNode_.parent = construction.parent;
    treeNode_.group = &construction.group;
    treeNode_.index = construction.index;
    treeNode_.partition = &construction.partition;
    treeNode_.rank = network.tree.takeRank(getOwner());
    treeNode_.wasAddedInRun = network.tree.isRanked();
    treeNode_.logLevel = network.log.findLevel(*this);
    if (getOwner() == nullptr) return;

    // An earlier module of this path was either deleted from this parent, or went with an earlier parent.
    constexpr std::uint64_t oddMultiplier = 0x9E3779B97F4A7C15;
    const detail::ModuleExtras& ofParent = detail::extrasOf(*getOwner());
    const std::uint64_t generation = getIndex() < 0 ? ofParent.children->generations.of(getName()) : 0;
    const std::uint64_t incarnation = ofParent.incarnation * oddMultiplier + generation;
    if (incarnation != 0) detail::extrasOf(*this).incarnation = incarnation;
}

Module::~Module() {
    const std::unique_ptr<detail::ModuleExtras> extras{treeNode_.extras};
    if (extras && extras->isAlive) *extras->isAlive = false;
    detail::Members::abandon(*this);
}

detail::ModuleExtras& detail::addExtras(const Module& module) {
    auto extras = std::make_unique<ModuleExtras>();
    ModuleExtras* earlier = nullptr;
    return nodeOf(module).extras.compare_exchange_strong(earlier, extras.get()) ? *extras.release() : *earlier;
}

detail::ChildList& detail::childrenOf(const Module& module) {
    std::unique_ptr<ChildList>& children = extrasOf(module).children;
    if (!children) children = std::make_unique<ChildList>();
    return *children;
}

void detail::ChildGroup::addToIndex(Module& element) {
    if (!isVector) return;
    if (!elements) elements = std::make_unique<std::unordered_map<int, Module*>>();
    elements->emplace(element.getIndex(), &element);
}

const std::string& Module::getName() const { return *treeNode_.group->name; }

std::string Module::getFullName() const { return detail::joinFullName(getName(), getIndex()); }

std::string Module::getFullPath() const {
    if (getOwner() == nullptr) return getFullName();
    return std::move(getOwner()->getFullPath().append(1, '.').append(getFullName()));
}

std::string Module::getClassName() const { return detail::demangle(typeid(*this)); }

void Module::forEachChild(const std::function<void(Module&)>& visit) const {
    detail::ChildList* children = detail::findChildren(*this);
    if (children == nullptr) return;
    ++children->walkers;
    const detail::Finally leave{[children] { --children->walkers; }};
    // NOLINTNEXTLINE(modernize-loop-convert): the visitor may add children
    for (std::size_t place = 0; place < children->modules.size(); ++place) {
        if (Module* child = children->modules[place].get()) visit(*child);
    }
}

void Module::forEachMember(const std::function<void(Member&)>& visit) const { detail::Members::forEach(*this, visit); }

Member* Module::findMemberThat(bool (*fits)(Member*), std::string_view fullName) const {
    return detail::Members::findByFullName(*this, fullName, fits);
}

Module* Module::findChild(std::string_view fullName) const {
    detail::ChildList* children = detail::findChildren(*this);
    if (children == nullptr) return nullptr;
    const auto [name, index] = detail::splitFullName(fullName);
    const auto found = children->groups.find(name);
    if (found == children->groups.end()) return nullptr;
    const detail::ChildGroup& group = found->second;
    if (index < 0) return group.single;
    detail::networkOf(*this).tree.fillOnce(
        children->isIndexed, [this] { forEachChild([](Module& child) { child.treeNode_.group->addToIndex(child); }); });
    if (!group.elements) return nullptr;
    const auto element = group.elements->find(index);
    return element != group.elements->end() ? element->second : nullptr;
}

Module& Module::addChild(std::string_view name, bool isElement, const detail::Blueprint& blueprint) {
    return detail::networkOf(*this).tree.createChild(*this, name, isElement, blueprint);
}

Module& Module::addRegistered(std::string_view name, bool isElement, std::string_view defaultClass,
                              std::vector<Assign> assignments, const std::type_info& base, bool (*fits)(Module&)) {
    const Config& config = detail::networkOf(*this).run.config;
    std::string path = fmt::format("{}.{}", getFullPath(), name);
    if (isElement) path += fmt::format("[{}]", detail::ModuleTree::getNextIndex(*this, name));
    const std::optional<std::string> chosen = config.getString(typenameOption, path);
    const std::string className = chosen.value_or(std::string{defaultClass});

    const auto refuse = [&](std::string_view cause) {
        if (chosen) config.find(typenameOption, path)->fail(cause);
        throw Error(std::string{cause});
    };
    const auto construct = [&] {
        if (className.empty()) refuse(fmt::format("the module has no class; set {}.typename", path));
        const ClassRegistration* registration = nullptr;
        try {
            registration = &ClassRegistration::find<Module>(className);
        } catch (const Error& error) {
            refuse(error.what());
        }
        std::unique_ptr<Module> child = registration->create<Module>();
        if (!fits(*child)) refuse(fmt::format("{} does not derive from {}", className, detail::demangle(base)));
        return child;
    };
    const auto keepName = [&] { return std::make_unique<detail::RegisteredClass>(className); };
    return addChild(name, isElement, {construct, std::move(assignments), false, keepName});
}

std::shared_ptr<detail::ViewedModules> Module::addViewedVector(std::string_view name, Ticks size,
                                                               const std::function<Module&()>& addElement) {
    if (detail::ModuleTree::getNextIndex(*this, name) != 0) {
        throw Error(fmt::format("{} already has a vector named '{}'; appendToVector grows it", getFullPath(), name));
    }
    const int count = detail::checkVectorSize(name, size);
    auto viewed = std::make_shared<detail::ViewedModules>();
    viewed->path = fmt::format("{}.{}", getFullPath(), name);
    viewed->elements.reserve(count);
    for (int i = 0; i < count; ++i) {
        Module& element = addElement();
        element.treeNode_.group->viewed = viewed;
        element.treeNode_.group->lastViewed = element.treeNode_.index;
        viewed->elements.push_back(&element);
    }
    return viewed;
}

void Module::deleteModule() { detail::networkOf(*this).tree.scheduleDeletion(*this); }

void Module::endSimulation() { throw detail::EndOfSimulation{}; }

Duration Module::getWarmupPeriod() const {
    const detail::RunContext& run = detail::networkOf(*this).run;
    return run.warmupEnd - run.startTime;
}

std::optional<SimTime> Module::getTimeLimit() const { return detail::networkOf(*this).run.timeLimit; }

Rng& Module::rng(int number) {
    detail::ModuleExtras& extras = detail::extrasOf(*this);
    if (number == 0 && extras.firstStream) [[likely]] {
        return *extras.firstStream;
    }
    if (extras.furtherStreams) {
        if (const auto found = extras.furtherStreams->find(number); found != extras.furtherStreams->end())
            return found->second;
    }
    Rng stream = detail::networkOf(*this).streams.makeStream(getFullPath(), number, extras.incarnation);
    if (number == 0) return extras.firstStream.emplace(std::move(stream));
    if (!extras.furtherStreams) extras.furtherStreams = std::make_unique<std::map<int, Rng>>();
    return extras.furtherStreams->emplace(number, std::move(stream)).first->second;
}

void detail::ModuleTree::refreshLogLevels(Module& module) {
    nodeOf(module).logLevel = networkOf(module).log.findLevel(module);
    module.forEachChild(refreshLogLevels);
}

void Module::writeLog(LogLevel level, fmt::string_view format, fmt::format_args arguments) const {
    detail::networkOf(*this).log.writeIfShown(*this, level, fmt::vformat(format, arguments));
}

}  // namespace tickwork
