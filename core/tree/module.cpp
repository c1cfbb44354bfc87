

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
const detail::TypeEntry registeredClassEntry{typeid(detail::RegisteredClass), &registeredClassRecipe};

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
    if (size < 0 || size > PortTable::mostPorts) {
        throw Error(
            fmt::format("the vector '{}' cannot have {} elements; it takes 0 to {}", name, size, PortTable::mostPorts));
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
    ChildGroup& group = extrasOf(*(*last)->getOwner()).family->groups.find((*last)->getName())->second;
    if (auto shared = group.viewed.lock()) return shared;
    group.viewed = viewed;
    group.lastViewed = (*last)->getIndex();
    return viewed;
}

std::shared_ptr<const bool> detail::lifelineOf(const Module& module) {
    std::shared_ptr<bool>& isAlive = extrasOf(module).isAlive;
    if (!isAlive) isAlive = std::make_shared<bool>(true);
    return isAlive;
}

void detail::throwEmptyRef(const std::type_info& type) {
    throw Error(fmt::format("a Ref<{}> is used that is empty, or whose module has been deleted", demangle(type)));
}

Module::Module() {
    const detail::Construction& construction = claimConstruction(*this);
    parent_ = construction.parent;
    group_ = &construction.group;
    index_ = construction.index;
    partition_ = &construction.partition;
    rank_ = partition_->network.tree.takeRank(parent_);
    wasAddedLate_ = partition_->network.tree.isRanked();
    logLevel_ = partition_->network.log.findLevel(*this);
    if (parent_ == nullptr) return;

    // Whatever had this path before was deleted from this parent, or went with an earlier parent.
    constexpr std::uint64_t oddMultiplier = 0x9E3779B97F4A7C15;
    const std::uint64_t generation = index_ < 0 ? parent_->extras_->family->generations.of(getName()) : 0;
    const std::uint64_t incarnation = parent_->extras_->incarnation * oddMultiplier + generation;
    if (incarnation != 0) detail::extrasOf(*this).incarnation = incarnation;
}

Module::~Module() {
    if (extras_) {
        if (extras_->isAlive) *extras_->isAlive = false;
        extras_->collectors.clear();
    }
    detail::Members::abandon(*this);
}

detail::ModuleExtras& detail::extrasOf(const Module& module) {
    if (!module.extras_) module.extras_ = std::make_unique<ModuleExtras>();
    return *module.extras_;
}

detail::ModuleHistory& detail::historyOf(const Module& module) {
    std::unique_ptr<ModuleHistory>& history = extrasOf(module).history;
    if (!history) history = std::make_unique<ModuleHistory>();
    return *history;
}

const std::string& Module::getName() const { return *group_->name; }

std::string Module::getFullName() const { return detail::joinFullName(getName(), index_); }

std::string Module::getFullPath() const {
    return parent_ != nullptr ? std::move(parent_->getFullPath().append(1, '.').append(getFullName())) : getFullName();
}

std::string Module::getClassName() const { return detail::demangle(typeid(*this)); }

void Module::forEachChild(const std::function<void(Module&)>& visit) const {
    if (!extras_ || !extras_->family) return;
    detail::Family& family = *extras_->family;
    ++family.walkers;
    const detail::Finally leave{[&family] { --family.walkers; }};
    // NOLINTNEXTLINE(modernize-loop-convert): the visitor may add children
    for (std::size_t place = 0; place < family.children.size(); ++place) {
        if (Module* child = family.children[place].get()) visit(*child);
    }
}

void Module::forEachMember(const std::function<void(Member&)>& visit) const { detail::Members::forEach(*this, visit); }

Member* Module::findMemberThat(bool (*fits)(Member*), std::string_view fullName) const {
    return detail::Members::findByFullName(*this, fullName, fits);
}

Module* Module::findChild(std::string_view fullName) const {
    if (!extras_ || !extras_->family) return nullptr;
    const auto [name, index] = detail::splitFullName(fullName);
    const auto found = extras_->family->groups.find(name);
    if (found == extras_->family->groups.end()) return nullptr;
    detail::ChildGroup& group = found->second;
    if (index < 0) return group.single;
    if (!group.isVector) return nullptr;
    if (!group.elements) {
        // Those of the other vectors too, as the walk costs the same.
        group.elements.emplace();
        forEachChild([](Module& child) {
            std::optional<std::unordered_map<int, Module*>>& elements = child.group_->elements;
            if (child.group_->isVector) (elements ? *elements : elements.emplace()).emplace(child.index_, &child);
        });
    }
    const auto element = group.elements->find(index);
    return element != group.elements->end() ? element->second : nullptr;
}

Module& Module::addChild(std::string_view name, bool isElement, const detail::Blueprint& blueprint) {
    return partition_->network.tree.createChild(*this, name, isElement, blueprint);
}

Module& Module::addRegistered(std::string_view name, bool isElement, std::string_view defaultClass,
                              std::vector<Assign> assignments, const std::type_info& base, bool (*fits)(Module&)) {
    const Config& config = partition_->network.run.config;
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
        element.group_->viewed = viewed;
        element.group_->lastViewed = element.index_;
        viewed->elements.push_back(&element);
    }
    return viewed;
}

void Module::deleteModule() { partition_->network.tree.scheduleDeletion(*this); }

constinit std::atomic<bool> detail::someCodeEndsRuns = false;

void detail::throwEndOfSimulation() { throw EndOfSimulation{}; }

Rng& Module::rng(int number) {
    detail::ModuleExtras& extras = detail::extrasOf(*this);
    if (number == 0 && extras.firstStream) [[likely]] {
        return *extras.firstStream;
    }
    if (extras.furtherStreams) {
        if (const auto found = extras.furtherStreams->find(number); found != extras.furtherStreams->end())
            return found->second;
    }
    Rng stream = partition_->network.streams.makeStream(getFullPath(), number, extras.incarnation);
    if (number == 0) return extras.firstStream.emplace(std::move(stream));
    if (!extras.furtherStreams) extras.furtherStreams = std::make_unique<std::map<int, Rng>>();
    return extras.furtherStreams->emplace(number, std::move(stream)).first->second;
}

void detail::ModuleTree::refreshLogLevels(Module& module) {
    module.logLevel_ = module.partition_->network.log.findLevel(module);
    module.forEachChild(refreshLogLevels);
}

void Module::writeLog(LogLevel level, fmt::string_view format, fmt::format_args arguments) const {
    partition_->network.log.writeIfShown(*this, level, fmt::vformat(format, arguments));
}

}  // namespace tickwork
