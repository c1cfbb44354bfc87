#include "checkpoint_writer.h"

#include <tickwork/extension/carrier.h>
#include <tickwork/model/process.h>

#include "connections.h"
#include "keyed_events.h"
#include "outside_interface.h"
#include "parameter_changes.h"
#include "result_collection.h"
#include "saved_files.h"
#include "saved_subscriptions.h"
#include "unlisted_data.h"

#include <fmt/ranges.h>
#include <boost/sort/spreadsort/integer_sort.hpp>

namespace tickwork::detail {
namespace {

/// The output that leads to a collector, and the collector's place among those of that output, from 1.
std::pair<std::string, std::size_t> locateCollector(const Port& collector) {
    std::pair<std::string, std::size_t> place;
    collector.getOwner()->forEachMember([&](const Member& member) {
        if (member.getKind() != MemberKind::Output) return;
        std::size_t number = 0;
        for (const Route& link : static_cast<const Port&>(member).getLinks()) {
            number += link.target->getKind() == MemberKind::Collector ? 1 : 0;
            if (link.target == &collector) place = {member.getFullName(), number};
        }
    });
    return place;
}

}  // namespace

CheckpointWriter::CheckpointWriter(Network& network, Partitions& partitions, SavedRun savedRun, bool checksAllInputs)
    : StateWriter(savedRun.time),
      network_(network),
      partitions_(partitions),
      run_(std::move(savedRun)),
      checksAllInputs_(checksAllInputs) {}

void CheckpointWriter::refuseOnError(const auto& step) {
    try {
        step();
    } catch (const Error& error) {
        refuse(error.what());
    }
}

void CheckpointWriter::writeSection(const auto& write) {
    const std::size_t start = bytes.size();
    refuseOnError(write);
    const std::size_t end = bytes.size();
    writeCount(end - start);
    const std::string length = bytes.substr(end);
    bytes.resize(end);
    bytes.insert(start, length);
}

std::string CheckpointWriter::writeAside(const auto& write) {
    std::string before = std::exchange(bytes, {});
    write();
    return std::exchange(bytes, std::move(before));
}

std::string CheckpointWriter::writeAll() {
    // Each process numbers its shared objects in a range of its own.
    std::uint64_t process = 0;
    partitions_.forEach([&process](const ModelPartition& partition) {
        if (partition.isLocal()) process = static_cast<std::uint64_t>(partition.getIndex());
    });
    CheckpointCoding coding{checkpointVersion, process << 40};
    coding.apply([this] { writeProcessState(); });
    refuseOnError([&coding] { coding.requireAllOwners(); });
    return std::move(bytes);
}

void CheckpointWriter::writeProcessState() {
    std::string path;
    writeTree(*network_.tree.getRoot(), path);
    const std::string modules = std::exchange(bytes, {});

    writeSection([this] { writeEvents(); });
    member_ = nullptr;
    const DescriptorMonitor* monitor = OutsideInterface::of(network_).monitor.get();
    for (const Module* watcher : monitor != nullptr ? monitor->listWatchers() : std::vector<const Module*>{}) {
        module_ = watcher;
        refuse("a watched descriptor cannot be saved; record the run with record-input = true, and save its replay");
    }
    for (auto& [module, reason] : connectionsOf(network_).wiring.findObstacles()) {
        module_ = module;
        refuse(std::move(reason));
    }
    module_ = nullptr;
    writeSection([this] {
        if (Inbox* inbox = OutsideInterface::of(network_).findInbox()) inbox->saveCounts(*this);
    });
    writeSection([this] { SavedResults::save(resultsOf(network_), *this); });
    if (!network_.inputs.listFiles().empty()) write(SavedFiles::of(network_));
    const std::string rest = std::exchange(bytes, {});

    bytes.reserve(nameTable_.size() + portTable_.size() + modules.size() + rest.size() + 4096);
    write(run_);
    const auto writeTable = [this](std::size_t count, std::string_view table) { writeCount(count), bytes += table; };
    writeTable(names_.size(), nameTable_);
    writeTable(classes_.size(), classTable_);
    writeTable(portCount_, portTable_);
    writeTable(moduleCount_, modules);
    bytes += rest;
}

void CheckpointWriter::writeName(std::string_view name) {
    auto found = names_.find(name);
    if (found == names_.end()) {
        found = names_.emplace(name, names_.size()).first;
        bytes.swap(nameTable_);
        writeCount(name.size());
        bytes += name;
        bytes.swap(nameTable_);
    }
    writeCount(found->second);
}

void CheckpointWriter::writeModule(const Module* module) {
    if (module == nullptr) return writeName({});
    const std::function<void(const Module&)> note = [&](const Module& each) {
        liveModules_.insert(&each);
        each.forEachChild(note);
    };
    if (liveModules_.empty()) note(*network_.tree.getRoot());
    if (liveModules_.contains(module)) return writeName(module->getFullPath());
    refuse("its state, or an argument of its constructor, points to a module that has been deleted");
}

void CheckpointWriter::writePort(const Port& port) {
    const std::uint32_t slot = port.getKey().slot;
    if (slot >= portsBySlot_.size()) portsBySlot_.resize(2 * std::size_t{slot} + 1);
    if (portsBySlot_[slot] == 0) {
        portsBySlot_[slot] = ++portCount_;
        const auto [name, collector] = port.getKind() == MemberKind::Collector
                                           ? locateCollector(port)
                                           : std::pair{port.getFullName(), std::size_t{0}};
        bytes.swap(portTable_);
        writeName(port.getOwner()->getFullPath());
        writeName(name);
        writeName(layouts_.of(port));
        writeCount(static_cast<std::uint8_t>(port.getKind()));
        writeCount(collector);
        bytes.swap(portTable_);
    }
    writeCount(portsBySlot_[slot] - 1);
}

void CheckpointWriter::writeDelivery(KernelEvent& delivery) {
    claimed_.push_back(&delivery);
    writeBareDelivery(delivery);
}

void CheckpointWriter::writeBareDelivery(KernelEvent& delivery) {
    writePort(*delivery.getPort());
    writeDue(delivery.getArrivalTime(), delivery.getPriority(), delivery.getOrderKey());
    writeMessage(delivery.getMessage());
}

void CheckpointWriter::refuse(std::string reason) {
    refuseAt(member_ != nullptr   ? member_->getFullPath()
             : module_ != nullptr ? module_->getFullPath()
                                  : "",
             std::move(reason));
}

void CheckpointWriter::refuseAt(std::string path, std::string reason) {
    constexpr std::size_t mostPathsShown = 20;
    std::vector<std::string>& paths = refusals_[std::move(reason)];
    if (path.empty() || paths.size() > mostPathsShown || std::ranges::find(paths, path) != paths.end()) return;
    paths.push_back(paths.size() < mostPathsShown ? std::move(path) : "and others");
}

std::string CheckpointWriter::describeRefusals() const {
    std::string text;
    for (const auto& [reason, paths] : refusals_)
        text += fmt::format("\n  {}{}{}", fmt::join(paths, ", "), paths.empty() ? "" : ": ", reason);
    return text;
}

void CheckpointWriter::writeTree(Module& module, std::string& path) {
    const std::size_t outer = path.size();
    if (outer != 0) path += '.';
    path += module.getFullName();
    if (module.getPartition().isLocal()) writeRecord(module, path);
    module.forEachChild([&](Module& child) { writeTree(child, path); });
    path.resize(outer);
}

void CheckpointWriter::writeRecord(Module& module, std::string_view path) {
    ++moduleCount_;
    module_ = &module;
    member_ = nullptr;
    writeName(path);
    writeName(module.getName());
    writeCount(static_cast<std::uint32_t>(module.getIndex() + 1));
    writeCount(static_cast<std::uint32_t>(rankOf(module)));
    const ModuleExtras* extras = findExtras(module);
    writeCount(extras != nullptr ? extras->incarnation : 0);
    writeClass(module);
    if (auto* unlisted = network_.tree.extensions.find<UnlistedData>())
        refuseOnError([&] { unlisted->requireUnchanged(module); });
    writeOrigin(module);
    writeSection([&] {
        Members::forEachDeclared(module, [this](Member& member) {
            if (member.getKind() == MemberKind::Parameter)
                ParameterChanges::save(static_cast<Parameter&>(member), *this);
        });
    });
    writeSection([&] {
        for (const StateClass* level : layouts_.of(module).levels) level->save(module, *this);
    });
    writeSection([&] { writeMembers(module); });
    member_ = nullptr;
    writeSection([&] { writeKernelState(module); });
    for (const ProcessRef& process : listProcesses(module)) {
        refuseAt(fmt::format("{}.{}", path, process.getName()), "a suspended process cannot be saved");
    }
    if (const auto* history = findExtension<ModuleHistory>(module);
        history != nullptr && !history->lostMember.empty()) {
        refuse(fmt::format("'{}' was destroyed during the run, and building would bring it back", history->lostMember));
    }
}

void CheckpointWriter::writeClass(Module& module) {
    const ClassLayout& layout = layouts_.of(module);
    if (!layout.unlistedClass.empty()) {
        refuse(fmt::format("the class {} has no TICKWORK_STATE of its own; list the members that change, or none",
                           layout.unlistedClass));
    }
    const auto [known, isNew] = classes_.try_emplace(&layout, classes_.size());
    writeCount(known->second);
    if (!isNew) return;
    classTable_ += writeAside([&] {
        writeName(layout.name);
        writeCount(layout.fields.size());
        for (const auto& [name, type] : layout.fields) writeName(name), writeName(type);
    });
}

void CheckpointWriter::writeOrigin(Module& module) {
    const auto* history = findExtension<ModuleHistory>(module);
    const auto* carrier = dynamic_cast<const Carrier*>(&module);
    if (history == nullptr || !history->wasAddedAlone) {
        // If some class has no TICKWORK_STATE, constructors' arguments are not kept. That module may be gone by now.
        if (module.wasAddedInRun() && !network_.tree.isAllListed() && refusals_.empty()) {
            refuseAt({}, "modules were added to a network in which some class had no TICKWORK_STATE");
        }
        return write(module.wasAddedInRun() ? ModuleOrigin::BuildOfParent : ModuleOrigin::Start);
    }
    write(carrier != nullptr ? ModuleOrigin::Carrier : ModuleOrigin::Recipe);
    if (nodeOf(module).hasUnlistedData) return;
    const KeptArguments* arguments = history->arguments.get();
    if (arguments == nullptr) {
        return refuse(
            fmt::format("a {} that is added during the run can be made again only if the arguments of its "
                        "constructor are fields or modules",
                        module.getClassName()));
    }
    const std::string_view recipe = typeid(*arguments).name();
    if (!names_.contains(recipe) && TypeEntry::find<Recipe>(recipe) == nullptr) {
        refuse(fmt::format("several unnamed namespaces have a class {}; rename one", module.getClassName()));
    }
    writeSection([&] {
        write(history->timeAdded);
        writeName(recipe);
        arguments->save(*this);
        if (carrier == nullptr) return;
        const Port& entry = *carrier->findMember<Port>("in");
        writeName(typeid(entry).name());
        writePort(*carrier->getSource());
        writePort(*carrier->getTarget());
    });
}

void CheckpointWriter::writeMembers(Module& module) {
    Members::forEachDeclared(module, [&](Member& member) {
        member_ = &member;
        if (Members::isLate(member) && member.getKind() != MemberKind::Collector &&
            !ParameterChanges::isHooked(member)) {
            if (member.getKind() < MemberKind::Collector || Members::countElements(member) >= 0) {
                refuse("a port that is made after build() must be an element of a vector that was there before");
            } else if (!canReinitialize(module)) {
                refuse("a member that is made after build() must be made again in reinitialize()");
            }
        }
        if (isListedMember(member)) writeMember(member);
    });
}

void CheckpointWriter::writeMember(Member& member) {
    const int elements = Members::countElements(member);
    writeName(member.getFullName());
    writeName(layouts_.of(member));
    writeCount(static_cast<std::uint32_t>(elements + 1));
    writeSection([&] {
        for (int i = 0; i < elements; ++i) writeLinks(static_cast<Port&>(Members::getElement(member, i)));
        if (member.getKind() < MemberKind::Collector) writeLinks(static_cast<Port&>(member));
        if (elements < 0) Members::save(member, *this);
    });
}

void CheckpointWriter::writeLinks(const Port& port) {
    if (checksAllInputs_ && port.getKind() == MemberKind::Input && port.hasHandler() &&
        port.getMessageType().encode == nullptr) {
        writeMessage({&port.getMessageType(), nullptr});
    }
    const std::vector<Route> links = listModelLinks(port);
    writeCount(links.size());
    for (const auto& [target, delay] : links) {
        writePort(*target);
        writeCount(static_cast<std::uint64_t>(delay.ticks() >> 64));
        writeCount(static_cast<std::uint64_t>(delay.ticks()));
    }
}

void CheckpointWriter::writeKernelState(Module& module) {
    const ModuleExtras* extras = findExtras(module);
    if (extras == nullptr) return;
    const auto* hash = findExtension<ModuleHash>(module);
    write(hash != nullptr ? hash->state : 0);
    writeCount((extras->firstStream ? 1 : 0) + (extras->furtherStreams ? extras->furtherStreams->size() : 0));
    if (extras->firstStream) writeCount(0), write(*extras->firstStream);
    if (extras->furtherStreams) {
        for (const auto& [number, stream] : *extras->furtherStreams)
            writeCount(static_cast<unsigned>(number)), write(stream);
    }
    write(extras->children != nullptr);
    if (extras->children) {
        std::vector<std::pair<std::string, int>> vectors;
        for (const auto& [name, group] : extras->children->groups) {
            if (group.isVector) vectors.emplace_back(name, group.nextIndex);
        }
        write(extras->children->generations, vectors);
    }
    const auto* keyed = findExtension<KeyedEvents>(module);
    write(keyed != nullptr);
    if (keyed != nullptr) keyed->save(*this);
    SavedSubscriptions::save(module, *this);
}

/// The events are sorted by port. In the order of the event set, a restore would miss the cache at every event.
void CheckpointWriter::writeEvents() {
    using Pending = std::pair<std::uint32_t, KernelEvent*>;
    std::vector<Pending> pending;
    partitions_.forEach([&pending](ModelPartition& partition) {
        if (!partition.isLocal()) return;
        const auto note = [&pending](Event& event) {
            const Port* port = event.getPort();
            pending.emplace_back(port != nullptr ? port->getKey().slot : 0, &KernelEvent::of(event));
        };
        partition.getFES().forEach(note);
        routerOf(partition).getPost().forEachLetter(note);
    });
    boost::sort::spreadsort::integer_sort(
        pending.begin(), pending.end(), [](const Pending& each, unsigned shift) { return each.first >> shift; },
        [](const Pending& a, const Pending& b) { return a.first < b.first; });
    std::ranges::sort(claimed_);
    constexpr std::size_t ahead = 8;
    for (std::size_t i = 0; i < pending.size(); ++i) {
        if (i + ahead < pending.size()) __builtin_prefetch(pending[i + ahead].second);
        writeEvent(*pending[i].second);
    }
}

void CheckpointWriter::writeEvent(KernelEvent& event) {
    if (event.isStop()) return;
    module_ = event.getModule();
    member_ = event.getMember();
    if (event.getPort() == nullptr) {
        // A timer or another member saves its own events, and a process has been refused already.
        if (member_ == nullptr && listProcesses(*module_).empty())
            refuse(fmt::format("the pending event '{}' cannot be saved", event.getName()));
    } else if (OutsideEvents::isOutside(event)) {
        if (OutsideEvents::isKeyed(event) && OutsideEvents::isCancelled(event)) return;
        write(SavedEventKind::Outside);
        Inbox::saveEvent(event, *this);
    } else if (!std::ranges::binary_search(claimed_, &event)) {
        write(SavedEventKind::Delivery);
        writeBareDelivery(event);
    }
}

}  // namespace tickwork::detail
