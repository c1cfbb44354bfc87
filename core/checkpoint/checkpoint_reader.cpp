#include "checkpoint_reader.h"

#include <tickwork/config/error.h>
#include <tickwork/detail/router.h>

#include <climits>

namespace tickwork::detail {
namespace {

SavedRun readSavedRun(std::string_view& bytes) {
    auto savedRun = decode<SavedRun>(bytes);
    StateReader::require(savedRun.time >= savedRun.startTime && savedRun.startTime.ticks() >= -(Ticks{1} << 124) &&
                         savedRun.time.ticks() < Ticks{1} << 125 && savedRun.tieOrder <= TieOrder::Sender);
    return savedRun;
}

Port* findCollector(const Port& output, std::size_t number) {
    for (const Route& link : output.getLinks()) {
        if (link.target->getKind() == MemberKind::Collector && --number == 0) return link.target;
    }
    return nullptr;
}

}  // namespace

SavedMember SavedMember::read(CheckpointReader& in) {
    const SavedMember member{in.readName(), in.readName(), static_cast<int>(in.readCount(INT_MAX)) - 1,
                             in.readSection()};
    StateReader::require(member.elements <= std::ssize(member.state));
    return member;
}

std::string_view SavedModule::getParentPath() const {
    const std::size_t own = joinFullName(name, index).size() + 1;
    StateReader::require(path.size() > own);
    return path.substr(0, path.size() - own);
}

CheckpointReader::CheckpointReader(std::string_view state, Network& network, Layouts& layouts, SavedModules& modules)
    : CheckpointReader(readSavedRun(state), state, network, layouts, modules) {}

CheckpointReader::CheckpointReader(SavedRun run, std::string_view& rest, Network& network, Layouts& layouts,
                                   SavedModules& modules)
    : StateReader(run.time), savedRun(std::move(run)), network_(network), layouts_(layouts), modules_(modules) {
    bytes = rest;
    for (std::size_t count = readLength(); count > 0; --count) names_.push_back(readSection());
    for (std::size_t count = readLength(); count > 0; --count) {
        SavedClass& saved = classes_.emplace_back();
        saved.name = readName();
        for (std::size_t fields = readLength(); fields > 0; --fields) {
            const std::string_view name = readName();
            saved.fields.emplace_back(name, readName());
        }
    }
    for (std::size_t count = readLength(); count > 0; --count) {
        ports_.push_back({readName(), readName(), readName(),
                          static_cast<MemberKind>(readCount(static_cast<std::uint64_t>(MemberKind::Collector))),
                          readCount()});
    }
    const std::size_t moduleCount = readLength();
    modules_.byPath.reserve(modules_.byPath.size() + moduleCount);
    for (std::size_t count = moduleCount; count > 0; --count) readRecord();
    events = readSection();
    inbox = readSection();
    results = readSection();
    if (!bytes.empty()) read(files);
    require(bytes.empty());
}

void CheckpointReader::readRecord() {
    SavedModule& saved = modules_.all.emplace_back();
    saved.reader = this;
    saved.place = modules_.all.size();
    saved.path = readName();
    saved.name = readName();
    saved.index = static_cast<int>(readCount(INT_MAX)) - 1;
    saved.rank = static_cast<std::uint32_t>(readCount(UINT32_MAX));
    saved.incarnation = readCount();
    saved.savedClass = &classes_[readPlace(classes_.size())];
    read(saved.origin);
    if (saved.origin >= ModuleOrigin::Recipe) saved.recipe = readSection();
    for (std::string_view* section : {&saved.parameters, &saved.state, &saved.members, &saved.kernelState}) {
        *section = readSection();
    }
    require(saved.origin <= ModuleOrigin::Carrier && modules_.byPath.emplace(saved.path, &saved).second);
}

std::size_t CheckpointReader::readPlace(std::size_t size) {
    require(size > 0);
    return readCount(size - 1);
}

std::string_view CheckpointReader::readSection() {
    const std::size_t length = readLength();
    require(length <= bytes.size());
    const std::string_view section = bytes.substr(0, length);
    bytes.remove_prefix(length);
    return section;
}

Module* CheckpointReader::readModule() {
    const SavedModule* saved = modules_.find(readName());
    if (saved != nullptr && saved->module == nullptr) hasMetMissing_ = true;
    return saved != nullptr ? saved->module : nullptr;
}

void CheckpointReader::forgetPorts() {
    for (SavedPort& saved : ports_) saved.port = nullptr, saved.type = nullptr;
}

CheckpointReader::SavedPort& CheckpointReader::readSavedPort() {
    SavedPort& saved = ports_[readPlace(ports_.size())];
    if (saved.type != nullptr) return saved;
    const SavedModule* owner = modules_.find(saved.modulePath);
    require(owner != nullptr);
    if (owner->module == nullptr) return hasMetMissing_ = true, saved;

    const bool isCollector = saved.kind == MemberKind::Collector;
    Port* port = owner->module->findMember<Port>(saved.name);
    if (port == nullptr || port->getKind() != (isCollector ? MemberKind::Output : saved.kind)) {
        throw Error(fmt::format("it has a port {}.{}, which the network lacks", saved.modulePath, saved.name));
    }
    if (layouts_.of(*port) != saved.layout) {
        throw Error(fmt::format("{} is a {}, and was a {}", port->getFullPath(), layouts_.of(*port), saved.layout));
    }
    saved.type = &port->getMessageType();
    saved.port = isCollector ? findCollector(*port, saved.collector) : port;
    return saved;
}

Port* CheckpointReader::readPort() { return readSavedPort().port; }

KernelEvent* CheckpointReader::readDelivery() {
    const SavedPort& saved = readSavedPort();
    const auto [time, priority, order] = readDue();
    const bool isCollector = saved.kind == MemberKind::Collector;
    require(saved.type != nullptr && saved.type->shape != nullptr &&
            (isCollector || (saved.kind == MemberKind::Input && saved.port->hasHandler())));
    AnyMessage message = AnyMessage::decode(*saved.type, bytes);
    if (saved.port == nullptr) return nullptr;
    KernelPartition& partition = partitionOf(getNetwork());
    KernelEvent& event =
        Destination::of(*saved.port).makeDelivery(partition.getPool(), time, priority, message.view().data);
    event.setOrderKey(order);
    partition.getFES().insert(&event);
    return &event;
}

}  // namespace tickwork::detail
