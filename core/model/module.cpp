#include <tickwork/detail/handler.h>
#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/scheduler.h>
#include <tickwork/model/registry.h>

#include "located_error.h"
#include "network.h"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <charconv>

namespace tickwork {
namespace {

const Option typenameOption{{.name = "typename",
                             .type = OptionType::String,
                             .doc = "The registered class of a module that is added with addByTypename.",
                             .perObject = true,
                             .isAlwaysRead = true}};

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
    if (size < 0 || size > INT_MAX) throw Error(fmt::format("the vector '{}' cannot have {} elements", name, size));
    return static_cast<int>(size);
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
    logLevel_ = getSimulation()->getTree().findLogLevel(*this);
    if (parent_ == nullptr) return;

    // Whatever had this path before was deleted from this parent, or went with an earlier parent.
    constexpr std::uint64_t oddMultiplier = 0x9E3779B97F4A7C15;
    const std::uint64_t generation = index_ < 0 ? parent_->extras_->family->generations.of(getName()) : 0;
    const std::uint64_t incarnation = parent_->extras_->incarnation * oddMultiplier + generation;
    if (incarnation != 0) getExtras().incarnation = incarnation;
}

Module::~Module() {
    if (!extras_) return;
    if (extras_->isAlive) *extras_->isAlive = false;
    extras_->collectors.clear();
}

detail::ModuleExtras& Module::getExtras() const {
    if (!extras_) extras_ = std::make_unique<detail::ModuleExtras>();
    return *extras_;
}

std::shared_ptr<const bool> Module::getLifeline() const {
    std::shared_ptr<bool>& isAlive = getExtras().isAlive;
    if (!isAlive) isAlive = std::make_shared<bool>(true);
    return isAlive;
}

const std::string& Module::getName() const { return *group_->name; }

std::string Module::getFullName() const {
    std::string name{getName()};
    if (index_ >= 0) name.append(1, '[').append(fmt::format_int{index_}.c_str()).append(1, ']');
    return name;
}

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

void Module::forEachMember(const std::function<void(Member&)>& visit) const {
    boost::container::small_vector<Member*, 16> members;
    for (Member* member = newestMember_; member != nullptr; member = member->previous_) members.push_back(member);
    std::for_each(members.rbegin(), members.rend(), [&visit](Member* member) { member->accept(visit); });
}

Module* Module::findChild(std::string_view fullName) const {
    if (!extras_ || !extras_->family) return nullptr;
    const std::size_t bracket = fullName.find('[');
    const auto found = extras_->family->groups.find(fullName.substr(0, bracket));
    if (found == extras_->family->groups.end()) return nullptr;
    detail::ChildGroup& group = found->second;
    if (bracket == std::string_view::npos) return group.single;

    int index = 0;
    const auto [rest, error] = std::from_chars(fullName.begin() + bracket + 1, fullName.end(), index);
    if (!group.isVector || error != std::errc{} || std::string_view{rest, fullName.end()} != "]") return nullptr;
    if (!group.elements) {
        group.elements.emplace();
        forEachChild([&group](Module& child) {
            if (child.group_ == &group) group.elements->emplace(child.index_, &child);
        });
    }
    const auto element = group.elements->find(index);
    return element != group.elements->end() ? element->second : nullptr;
}

Module& Module::addChild(std::string_view name, bool isElement, const detail::Blueprint& blueprint) {
    return getSimulation()->getTree().createChild(*this, name, isElement, blueprint);
}

Module& Module::addRegistered(std::string_view name, bool isElement, std::string_view defaultClass,
                              std::vector<Assign> assignments, const std::type_info& base, bool (*fits)(Module&)) {
    const Config& config = getSimulation()->getConfig();
    std::string path = fmt::format("{}.{}", getFullPath(), name);
    if (isElement) path += fmt::format("[{}]", detail::Network::getNextIndex(*this, name));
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
    return addChild(name, isElement, {construct, std::move(assignments)});
}

std::size_t Module::checkNewVector(std::string_view name, Ticks size) const {
    if (detail::Network::getNextIndex(*this, name) != 0) {
        throw Error(fmt::format("{} already has a vector named '{}'; appendToVector grows it", getFullPath(), name));
    }
    return static_cast<std::size_t>(detail::checkVectorSize(name, size));
}

void Module::deleteModule() { getSimulation()->getTree().scheduleDeletion(*this); }

void Module::injectMessage(const Port& input, AnyMessage message) {
    const SchedulerHandle handle = getSimulation()->getHandle();
    handle.require(handle.submit({input.getPortId(), {}, {}, std::move(message)}), Duration{});
}

bool Module::isReplaying() const { return getSimulation()->getScheduler()->isReplaying(); }

void Module::endSimulation() {
    if (getSimulation()->getPartitionCount() > 1) {
        throw Error(
            "endSimulation() cannot stop the other partitions of a parallel run at the same event; use sim-time-limit, "
            "or the sequential scheduler");
    }
    throw detail::EndOfSimulation{};
}

Rng& Module::rng(int number) {
    detail::ModuleExtras& extras = getExtras();
    if (number == 0 && extras.firstStream) [[likely]] {
        return *extras.firstStream;
    }
    for (const auto& [known, stream] : extras.furtherStreams) {
        if (known == number) return *stream;
    }
    Rng stream = getSimulation()->getTree().getRandomStreams().makeStream(getFullPath(), number, extras.incarnation);
    if (number == 0) return extras.firstStream.emplace(std::move(stream));
    return *extras.furtherStreams.emplace_back(number, std::make_unique<Rng>(std::move(stream))).second;
}

void Module::recordScalar(std::string_view name, double value, std::string_view unit) {
    getSimulation()->getResults().recordScalar(getFullPath(), name, value, unit);
}

void Module::writeLog(LogLevel level, fmt::string_view format, fmt::format_args arguments) const {
    getSimulation()->getTree().log(*this, level, fmt::vformat(format, arguments));
}

}  // namespace tickwork
