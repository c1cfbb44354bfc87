#include "restorer.h"

#include <tickwork/extension/carrier.h>

#include "connections.h"
#include "keyed_events.h"
#include "outside_interface.h"
#include "parameter_changes.h"
#include "parameter_resolver.h"
#include "result_collection.h"

#include <climits>
#include <set>

namespace tickwork::detail {
namespace {

std::string_view nameTieOrder(TieOrder order) { return order == TieOrder::Sender ? "sender" : "scheduled"; }

bool isSameLink(const Route& a, const Route& b) { return a.target == b.target && a.delay == b.delay; }

/// What two ports must have in common for a link between them.
std::pair<bool, std::string> describeTraffic(const Port& port) {
    return {port.getKind() == MemberKind::Query || port.getKind() == MemberKind::Requestor, port.getTypeName()};
}

/// A file of version 1 lacks a resource's roster and its record of the capacity. The resource itself allows for that.
bool isNewerThan(const CheckpointFile& file, const Member& member) {
    const std::string_view suffix = member.getKind() == MemberKind::Parameter ? ".roster" : ".capacity";
    return file.getVersion() == 1 && member.getName().ends_with(suffix);
}

void restoreListedState(const SavedModule& saved) {
    restoreAt(saved.path, {}, [&] {
        CheckpointReader& in = saved.reader->at(saved.state);
        for (const StateClass* level : saved.savedClass->matched->levels) level->restore(*saved.module, in);
        if (!in.bytes.empty()) throw Error("its TICKWORK_STATE takes fewer bytes than it did");
    });
}

}  // namespace

Restorer::Restorer(CheckpointFile file, Network& network) : file_(std::move(file)), network_(network) {
    for (const std::string_view state : file_.getProcessStates()) {
        const SavedRun& savedRun = readers_.emplace_back(state, network, layouts_, modules_).savedRun;
        StateReader::require(savedRun.time == getSavedRun().time &&
                             savedRun.fingerprint.has_value() == getSavedRun().fingerprint.has_value());
    }
    StateReader::require(!modules_.all.empty());
    ParameterResolver::of(network).adjust = [this](Parameter& parameter) { tree_.adjust(parameter); };
}

Restorer::~Restorer() { ParameterResolver::of(network_).adjust = nullptr; }

void Restorer::check(TieOrder tieOrder, bool hasFingerprint) {
    std::unordered_set<std::uint32_t> gone;
    FileCheck files{network_};
    for (const CheckpointReader& reader : readers_) {
        gone.insert(reader.savedRun.goneModules.begin(), reader.savedRun.goneModules.end());
        files.requireUnchanged(reader.files);
    }
    tree_.match(gone, files);

    const RunContext& run = network_.run;
    const SavedRun& savedRun = getSavedRun();
    const auto requireSame = [](std::string_view option, const auto& own, const auto& saved) {
        if (own != saved) throw Error(fmt::format("{} is {}, and was {}", option, own, saved));
    };
    requireSame("sim-start-time", run.startTime, savedRun.startTime);
    requireSame("tie-order", nameTieOrder(tieOrder), nameTieOrder(savedRun.tieOrder));
    requireSame("the number of shared generators (rng-class, num-rngs)", network_.streams.countShared(),
                savedRun.sharedGeneratorCount);
    if (run.warmupEnd != savedRun.warmupEnd && std::min(run.warmupEnd, savedRun.warmupEnd) <= savedRun.time) {
        throw Error(
            fmt::format("warmup-period ends at t={}, and ended at t={}; the two may differ only if both are after "
                        "the checkpoint, at t={}",
                        run.warmupEnd, savedRun.warmupEnd, savedRun.time));
    }
    if (run.timeLimit && *run.timeLimit < savedRun.time) {
        throw Error(
            fmt::format("it is of t={}, and sim-time-limit ends the run at t={}", savedRun.time, *run.timeLimit));
    }
    if (hasFingerprint && !savedRun.fingerprint) {
        throw Error("it has no fingerprint of the events so far; save it with record-fingerprint = true");
    }
}

void Restorer::apply(Fingerprint* fingerprint) {
    const SavedRun& savedRun = getSavedRun();
    KernelPartition& partition = partitionOf(*network_.tree.getRoot());
    OutsideInterface& outside = OutsideInterface::of(network_);
    partition.setTime(savedRun.time);
    if (Inbox* inbox = outside.findInbox()) inbox->jumpTo(savedRun.time);
    tree_.reshape();
    coding_.apply([this] { std::ranges::for_each(modules_.all, restoreListedState); });
    reinitialize();

    std::uint64_t calls = 0;
    std::uint64_t events = 0;
    for (CheckpointReader& reader : readers_) {
        reader.forgetPorts();
        calls = std::max(calls, reader.savedRun.schedulingCalls);
        events += reader.savedRun.events;
        if (fingerprint != nullptr) fingerprint->add(*reader.savedRun.fingerprint);
    }
    partition.getTies().skipTo(calls);
    partition.getTies().endInitialization();
    partition.setEventNumber(events);
    network_.streams.reseed(static_cast<std::uint64_t>(*network_.run.config.getInteger(options::seedSet)));
    if (network_.streams.getSeedSet() == savedRun.seedSet) network_.streams.restoreShared(savedRun.sharedGenerators);

    Results& results = resultsOf(network_);
    SavedResults::clear(results);
    coding_.apply([&] {
        for (const SavedModule& saved : modules_.all) {
            restoreAt(saved.path, {}, [&] { restoreParameters(saved, Pass::Final); });
            restoreMembers(saved, Pass::Final);
            restoreAt(saved.path, {}, [&] { restoreKernelState(saved); });
        }
        for (CheckpointReader& reader : readers_) {
            restoreEvents(reader);
            SavedResults::restore(results, reader.at(reader.results));
        }
    });
    subscriptions_.restoreOrder(*network_.tree.getRoot());
    connectionsOf(network_).wiring.noteRestored();
    VectorHistory::forEachBatch(file_.getVectors(), [&](const VectorBatch& batch) { results.recordVector(batch); });
    for (Parameter* parameter : changedParameters_) network_.tree.beforeParameterChange(*parameter->getOwner());
    for (Parameter* parameter : changedParameters_) ParameterChanges::announce(*parameter);
    network_.tree.applyChanges(partitionOf(*network_.tree.getRoot()));
}

void Restorer::reinitialize() {
    const bool isOverridden =
        std::ranges::any_of(modules_.all, [](const SavedModule& saved) { return canReinitialize(*saved.module); });
    const auto dropEvents = [this] {
        for (const SavedModule& saved : modules_.all) TreeRestorer::dropEvents(*saved.module);
    };
    if (isOverridden) {
        dropEvents();
        coding_.apply([this] {
            for (const SavedModule& saved : modules_.all) {
                restoreAt(saved.path, {}, [&] { restoreParameters(saved, Pass::Early); });
                restoreMembers(saved, Pass::Early);
            }
        });
        connectionsOf(network_).wiring.noteRestored();
    }
    network_.tree.reinitialize();
    dropEvents();
    partitionOf(*network_.tree.getRoot()).discard([](KernelEvent& event) { return event.getPort() != nullptr; });
    if (!isOverridden) return;

    // The messages that reinitialize() has sent are dropped, so the links get their saved backlogs again.
    coding_.apply([this] {
        for (const SavedModule& saved : modules_.all) {
            if (dynamic_cast<Carrier*>(saved.module) != nullptr && !canReinitialize(*saved.module))
                restoreListedState(saved);
        }
    });
}

void Restorer::restoreParameters(const SavedModule& saved, Pass pass) {
    std::vector<const Member*> restored;
    for (CheckpointReader& in = saved.reader->at(saved.parameters); !in.bytes.empty();) {
        const SavedParameter parameter = SavedParameter::read(in);
        Parameter* own = ParameterChanges::findOrMake(*saved.module, parameter.name);
        if (own == nullptr && pass == Pass::Early) continue;
        if (own == nullptr) throw Error(fmt::format("it had a parameter '{}', and has none now", parameter.name));
        if (saved.origin != ModuleOrigin::Start || Members::isLate(*own))
            ParameterChanges::requireCompatible(*own, parameter);
        if (ParameterChanges::restore(*own, parameter, in) && pass == Pass::Final) changedParameters_.push_back(own);
        restored.push_back(own);
    }
    if (pass == Pass::Early) return;
    std::ranges::sort(restored);
    Members::forEachDeclared(*saved.module, [&](Member& member) {
        if (member.getKind() != MemberKind::Parameter || std::ranges::binary_search(restored, &member)) return;
        if (isNewerThan(file_, member)) return;
        auto& parameter = static_cast<Parameter&>(member);
        if (!ParameterChanges::restore(parameter, {}, *saved.reader))
            throw Error(fmt::format("it has a parameter '{}', and had none", member.getName()));
        changedParameters_.push_back(&parameter);
    });
}

void Restorer::restoreMembers(const SavedModule& saved, Pass pass) {
    // Members may share a name, and then keep their order.
    std::multimap<std::string, Member*, std::less<>> unclaimed;
    Members::forEachDeclared(*saved.module, [&](Member& member) {
        if (isListedMember(member)) unclaimed.emplace(member.getFullName(), &member);
    });
    for (std::string_view rest = saved.members; !rest.empty();) {
        CheckpointReader& in = saved.reader->at(rest);
        const SavedMember entry = SavedMember::read(in);
        rest = in.bytes;
        const auto found = unclaimed.lower_bound(entry.name);
        if (found == unclaimed.end() || found->first != entry.name) {
            if (pass == Pass::Early) continue;
            throw Error(fmt::format("it has a member {}.{}, which the network lacks", saved.path, entry.name));
        }
        Member& member = *found->second;
        unclaimed.erase(found);
        restoreAt(saved.path, entry.name, [&] {
            if (layouts_.of(member) != entry.layout) {
                throw Error(fmt::format("it is a {}, and was a {}", layouts_.of(member), entry.layout));
            }
            StateReader::require(entry.elements == Members::countElements(member));
            in.at(entry.state);
            for (int i = 0; i < entry.elements; ++i)
                restoreLinks(static_cast<Port&>(Members::getElement(member, i)), in);
            if (member.getKind() < MemberKind::Collector) restoreLinks(static_cast<Port&>(member), in);
            Members::restore(member, in);
            StateReader::require(in.bytes.empty());
        });
    }
    if (pass == Pass::Early) return;
    for (const auto& [name, member] : unclaimed) {
        // The saved run may have destroyed a timer. Here that timer is idle, and so does no harm.
        if (member->getKind() == MemberKind::Timer || isNewerThan(file_, *member)) continue;
        throw Error(fmt::format("the network has a member {}, which the saved one had not", member->getFullPath()));
    }
}

void Restorer::restoreLinks(Port& port, CheckpointReader& in) {
    std::vector<Route> links;
    for (std::size_t count = in.readLength(); count > 0; --count) {
        Port* target = in.readPort();
        StateReader::require(target != nullptr && target->getKind() != MemberKind::Collector);
        const Ticks high = in.readCount(UINT32_MAX);
        links.push_back({target, Duration::fromTicks(high << 64 | in.readCount())});
    }
    const std::vector<Route> built = listModelLinks(port);
    if (std::ranges::equal(links, built, isSameLink)) return;

    // A model cannot remove a link, so each link that build() has made must be in the checkpoint too.
    std::set<const Port*> targets;
    for (const Route& link : links) targets.insert(link.target);
    for (const Route& link : built) {
        if (targets.contains(link.target) || port.getOwner()->wasAddedInRun() ||
            link.target->getOwner()->wasAddedInRun())
            continue;
        throw Error(fmt::format("it is connected to {}, and was not", link.target->getFullPath()));
    }
    std::vector<Route> collectors = port.getLinks();
    std::erase_if(collectors, [](const Route& link) { return link.target->getKind() != MemberKind::Collector; });
    connectionsOf(network_).ports.unlinkAll(port);
    routerOf(*port.getOwner()).noteTopologyChange();
    for (const auto& [target, delay] : links) {
        StateReader::require(describeTraffic(port) == describeTraffic(*target));
        linkPorts(port, *target, delay);
    }
    for (const auto& [target, delay] : collectors) linkPorts(port, *target, delay);
}

void Restorer::restoreKernelState(const SavedModule& saved) {
    Module& module = *saved.module;
    if (saved.kernelState.empty() && findExtras(module) == nullptr) return;
    // The kernel state of a module that had no extras.
    static constexpr std::array<char, sizeof(std::uint64_t) + 4> blank{};
    CheckpointReader& in =
        saved.reader->at(saved.kernelState.empty() ? std::string_view{blank.data(), blank.size()} : saved.kernelState);
    extrasOf(module).extensions.remove<KeyedEvents>();
    if (const auto hash = in.take<std::uint64_t>(); hash != 0) extensionOf<ModuleHash>(module).state = hash;
    restoreStreams(module, in);
    if (in.take<bool>()) {
        in.read(childrenOf(module).generations);
        for (const auto& [name, nextIndex] : in.take<std::vector<std::pair<std::string, int>>>()) {
            StateReader::require(nextIndex >= 0);
            TreeRestorer::reserveVector(module, name).nextIndex = nextIndex;
        }
    }
    if (in.take<bool>()) extensionOf<KeyedEvents>(module, module).restore(in);
    subscriptions_.restore(module, in);
    StateReader::require(in.bytes.empty());
}

void Restorer::restoreStreams(Module& module, CheckpointReader& in) {
    // The streams are overwritten in place, as the model may hold references to them.
    ModuleExtras& extras = extrasOf(module);
    const auto renew = [&](int number, Rng& stream) {
        stream = network_.streams.makeStream(module.getFullPath(), number, extras.incarnation);
    };
    if (extras.firstStream) renew(0, *extras.firstStream);
    if (extras.furtherStreams) {
        for (auto& [number, stream] : *extras.furtherStreams) renew(number, stream);
    }
    const bool goesOn = network_.streams.getSeedSet() == getSavedRun().seedSet;
    for (std::size_t count = in.readLength(); count > 0; --count) {
        const auto number = static_cast<int>(in.readCount(INT_MAX));
        Rng dropped;
        in.read(goesOn ? module.rng(number) : dropped);
    }
}

void Restorer::restoreEvents(CheckpointReader& in) {
    const auto getInbox = [this]() -> Inbox& { return OutsideInterface::of(network_).getInbox(); };
    // A run that had a handle and never used it needs no inbox now.
    if (in.inbox.find_first_not_of('\0') != std::string_view::npos) getInbox().restoreCounts(in.at(in.inbox));
    for (in.at(in.events); !in.bytes.empty();) {
        if (in.take<SavedEventKind>() == SavedEventKind::Outside) {
            getInbox().restoreEvent(in);
        } else {
            in.readDelivery();
        }
    }
}

}  // namespace tickwork::detail
