#include <tickwork/embedding/simulation.h>
#include <tickwork/model/registry.h>
#include <tickwork/schedulers/lookahead_provider.h>
#include <tickwork/schedulers/process_group.h>

#include <tickwork/extension/processor.h>

#include "parallel/partition_scheduler.h"
#include "parallel/process_transport.h"
#include "partitioning/partitioner.h"

#include <chrono>

namespace tickwork {
namespace {

const Option partitionCountOption{
    {.name = "parsim-num-partitions",
     .type = OptionType::Integer,
     .doc = "How many partitions the parallel scheduler runs. The default is one for each core, or each MPI rank."}};
const Option transportOption{{.name = "parsim-transport",
                              .type = OptionType::String,
                              .defaultValue = "threads",
                              .doc = "`threads`, or `mpi` for the processes that mpirun starts."}};
const Option lookaheadOption{
    {.name = "parsim-lookahead",
     .type = OptionType::Time,
     .doc = "The least delay with which a module schedules directly to an input in another partition."}};
const Option allowEndingOption{
    {.name = "parsim-allow-ending",
     .type = OptionType::Bool,
     .doc = "Whether a module of partition 0 may call endSimulation(), which halves the windows. The default is true "
            "if a module is pinned to partition 0, or if one that is alone in its class handles events."}};

constexpr int mostPartitions = 4096;

std::vector<std::string> gatherFromRanks(std::string bytes, bool isForAll) {
    ProcessGroup& group = ProcessGroup::get();
    std::vector<std::string> all = group.gather(std::move(bytes));
    if (!isForAll) return all;
    std::string parcel;
    if (group.getRank() != 0) {
        group.receive(0, parcel);
        std::string_view rest = parcel;
        return decode<std::vector<std::string>>(rest);
    }
    for (int rank = 1; rank < group.getSize(); ++rank) {
        encode(parcel, all);
        group.send(rank, parcel);
    }
    return all;
}

bool isTransportMpi(const Config& config) {
    const std::string name = *config.getString(transportOption);
    if (name != "threads" && name != "mpi") config.find(transportOption)->fail("the transport is 'threads' or 'mpi'");
    return name == "mpi";
}

}  // namespace

/// Splits the network, and runs the first partition, or this MPI rank's.
class ParallelScheduler final : public parallel::PartitionScheduler {
public:
    void setSimulation(Simulation* simulation) override {
        PartitionScheduler::setSimulation(simulation);
        const Config& config = simulation->getConfig();
        requestedCount_ = config.getInteger(partitionCountOption);
        if (requestedCount_ && (*requestedCount_ < 1 || *requestedCount_ > mostPartitions)) {
            config.find(partitionCountOption)->fail(fmt::format("there can be 1 to {} partitions", mostPartitions));
        }
        if (const auto declared = config.getPicoseconds(lookaheadOption)) {
            if (*declared <= 0) config.find(lookaheadOption)->fail("a lookahead must be above zero");
            declaredLookahead_ = Duration::fromTicks(*declared);
        }
        if (!isTransportMpi(config)) return;

        const int ranks = ProcessGroup::get().getSize();
        if (requestedCount_.value_or(ranks) != ranks) {
            config.find(partitionCountOption)
                ->fail(fmt::format("with MPI each rank is one partition, and there are {}; start with mpirun -n {}",
                                   ranks, *requestedCount_));
        }
        requestedCount_ = ranks;
        if (ranks > 1) processes_.emplace(ProcessGroup::get());
    }

    void lifecycleEvent(LifecycleEvent event) override {
        PartitionScheduler::lifecycleEvent(event);
        if (event == LifecycleEvent::PostNetworkSetup) requireParallelSafe();
        if (event == LifecycleEvent::PreNetworkInitialize) requireSenderOrder();
        if (event == (processes_ ? LifecycleEvent::PreNetworkInitialize : LifecycleEvent::PostNetworkInitialize))
            splitNetwork();
        if (event == LifecycleEvent::SimulationStart) start_ = std::chrono::steady_clock::now();
        if (event == LifecycleEvent::PreNetworkFinish || event == LifecycleEvent::SimulationError) {
            if (!end_) end_ = std::chrono::steady_clock::now();
        }
        if (!processes_) return;

        if (event == LifecycleEvent::PostNetworkInitialize) {
            processes_->listInputs();
        } else if (event == LifecycleEvent::PostNetworkFinish) {
            if (const auto failure = processes_->close({})) throw Error(*failure);
        } else if (event == LifecycleEvent::SimulationError || event == LifecycleEvent::RunEnd) {
            processes_->close(getSimulation()->getResults().getData().partialReason.value_or("it did not finish"));
        }
    }

    bool spansProcesses(const Config& config) const override { return isTransportMpi(config); }

    std::string str() const override {
        const char* transport = processes_ ? "MPI ranks" : "threads";
        if (count_ == 0) return fmt::format("parallel, on {}", transport);
        if (count_ == 1) return "parallel, with one partition";
        return fmt::format("parallel, on {} {}, lookahead {}{}", count_, transport,
                           rules_.lookahead == Duration::never() ? "unlimited" : rules_.lookahead.str(),
                           rules_.hasLeader ? ", ready for endSimulation()" : "");
    }

    std::string getSummary() const override {
        if (!keeper_ || keeper_->getTally().windows == 0) return {};
        const parallel::WindowTally& tally = keeper_->getTally();
        const auto ratio = [](auto a, auto b) { return static_cast<double>(a) / static_cast<double>(b); };
        auto waited = transport_->getTimeWaited();
        for (std::size_t index = 1; index < threads_.size(); ++index) waited += threads_[index]->getTimeWaited();
        // The waits of a rank include those for the others to start, before the time that is measured here.
        const auto elapsed = end_.value_or(std::chrono::steady_clock::now()) - start_;
        const double waitedShare =
            std::min(1.0, ratio(waited.count(), elapsed.count() * std::max<std::size_t>(threads_.size(), 1)));
        const std::uint64_t letters = processes_ ? processes_->countLettersSent() : 0;
        const std::string traffic = letters == 0 ? ""
                                                 : fmt::format(", {:.1f} bytes a crossing message",
                                                               ratio(processes_->countBytesSent(), letters));
        return fmt::format(
            "{} partitions, {} windows, {:.1f} events a window, balance {:.0f}%, waiting {:.0f}% of the time{}", count_,
            tally.windows, ratio(tally.events, tally.windows),
            100 * ratio(tally.events, tally.eventsOfBusiest * count_), 100 * waitedShare, traffic);
    }

private:
    void requireParallelSafe() const {
        const Module& network = *getSimulation()->getNetwork();
        if (network.isParallelSafe()) return;
        throw Error(fmt::format(
            "{} does not state that it can run in parallel. The kernel cannot see globals or direct calls between "
            "modules; if they share no mutable state, add `bool isParallelSafe() const override {{ return true; }}`",
            network.getClassName()));
    }

    void requireSenderOrder() const {
        if (getSimulation()->getTieOrder() == TieOrder::Sender) return;
        throw Error(
            "a parallel run needs `tie-order = sender`, as no partition knows the order of the others' calls; "
            "remove the option, or use the sequential scheduler");
    }

    void takeProvidedLookaheads(const Module& module) {
        if (const auto* provider = dynamic_cast<const LookaheadProvider*>(&module)) {
            const Duration lookahead = provider->getLookahead();
            if (lookahead <= Duration{}) {
                throw Error(
                    fmt::format("{} gives the lookahead {}, which is not above zero", module.getFullPath(), lookahead));
            }
            declaredLookahead_ = std::min(declaredLookahead_.value_or(lookahead), lookahead);
        }
        module.forEachChild([this](const Module& child) { takeProvidedLookaheads(child); });
    }

    void splitNetwork() {
        Simulation& simulation = *getSimulation();
        rules_.spansProcesses = processes_.has_value();
        takeProvidedLookaheads(*simulation.getNetwork());
        parallel::Partitioner partitioner{*simulation.getNetwork(), simulation.getConfig(), rules_.spansProcesses};
        const std::optional<bool> allowsEnding = simulation.getConfig().getBool(allowEndingOption);
        // MPI ranks split the network before its processes have started, so they cannot look for one that may end the
        // run. They assume that a run without a time limit is ended by a module.
        rules_.hasLeader =
            allowsEnding ? *allowsEnding : partitioner.hasLikelyEnder() || (processes_ && !simulation.getTimeLimit());
        const int cores = std::max(cpu::countUsableCores(), partitioner.countPinnedPartitions());
        const auto wanted = static_cast<int>(requestedCount_.value_or(std::min(cores, mostPartitions)));
        const int needed = partitioner.divide(wanted, rules_.hasLeader);
        count_ = processes_ ? wanted : needed;
        rules_.lookahead = std::min(partitioner.getLookahead(), declaredLookahead_.value_or(Duration::never()));
        rules_.count = count_;
        if (count_ == 1) return;

        std::vector<PartitionScheduler*> members(count_, this);
        const auto makeMember = [&members](int index) {
            auto member = std::make_unique<PartitionScheduler>();
            members[index] = member.get();
            return member;
        };
        simulation.getPartitions().split(
            {.count = count_,
             .partitionOf = [&](const Module& module) { return partitioner.getPartitionOf(module); },
             .lookahead = rules_.lookahead,
             .makeScheduler = makeMember,
             .onlyPartition = processes_ ? std::optional{processes_->getRank()} : std::nullopt,
             .schedulesAcross = declaredLookahead_.has_value(),
             .gather = gatherFromRanks});
        if (processes_) {
            requireLocalFinish(*simulation.getNetwork(), nullptr);
            processes_->open(simulation);
            return join(*processes_, rules_);
        }
        threads_ = parallel::makeThreadTransports(count_);
        for (int index = 0; index < count_; ++index) members[index]->join(*threads_[index], rules_);
    }

    /// `finisher` is the nearest module above that has a finish().
    static void requireLocalFinish(const Module& module, const Module* finisher) {
        if (finisher != nullptr && &finisher->getPartition() != &module.getPartition()) {
            throw Error(fmt::format(
                "{} has a finish(), which would find {} as it was built, since another MPI rank runs that; sum up with "
                "pooled statistics and counters, move the finish() to a module without children, or use threads",
                finisher->getFullPath(), module.getFullPath()));
        }
        module.forEachChild(
            [&](const Module& child) { requireLocalFinish(child, module.overridesFinish() ? &module : finisher); });
    }

    std::optional<std::int64_t> requestedCount_;
    std::optional<Duration> declaredLookahead_;
    int count_ = 0;
    parallel::WindowRules rules_{};
    std::vector<std::unique_ptr<parallel::Transport>> threads_;
    std::optional<parallel::ProcessTransport> processes_;
    std::chrono::steady_clock::time_point start_;
    std::optional<std::chrono::steady_clock::time_point> end_;
};

TICKWORK_REGISTER_CLASS(ParallelScheduler);

bool spansProcesses(const Config& config) { return Scheduler::make(config)->spansProcesses(config); }

}  // namespace tickwork
