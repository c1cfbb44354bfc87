#include "partitions.h"

#include "entrance.h"
#include "located_error.h"
#include "processes.h"

#include <algorithm>
#include <thread>

namespace tickwork {

void PartitionGroup::receive(Partition& partition, Port& input, SimTime time, Priority priority, OrderKey order,
                             void* message) {
    auto& delivery = detail::PortAccess::makeDelivery(input, detail::Agenda::of(partition), time, priority, message);
    if (input.getKind() == MemberKind::Collector) delivery.set(detail::KernelEvent::Uncounted);
    delivery.setOrderKey(order);
    partition.getFES().insert(&delivery);
}

namespace detail {

Partitions::Partitions(Network& network, Listeners& listeners, Fingerprint* fingerprint)
    : network_(network),
      listeners_(listeners),
      fingerprint_(fingerprint),
      main_(sites_.emplace_back(std::make_unique<Site>(network, 0, Scheduler::make(network.run.config))).get()) {}

Partition& Partitions::findCurrent() const {
    Partition* partition = Borders::ofThisThread();
    return partition != nullptr && &partition->getSimulation() == &network_.run.simulation ? *partition : main_->agenda;
}

void Partitions::forEach(const std::function<void(Site&)>& visit) const {
    for (const std::unique_ptr<Site>& site : sites_) {
        if (!areApart_ || &site->agenda == &findCurrent()) visit(*site);
    }
}

std::uint64_t Partitions::countEvents() const {
    std::uint64_t count = areApart_ ? 0 : eventsElsewhere_;
    forEach([&count](Site& site) { count += site.agenda.getEventNumber(); });
    return count;
}

std::string Partitions::describeModule() const {
    const Module* running = nullptr;
    forEach([&running](Site& site) {
        if (const Module* module = site.agenda.getCurrentModule()) running = module;
    });
    return running != nullptr ? fmt::format("in module {}, ", running->getFullPath()) : "";
}

std::string Partitions::describeEvent() const {
    return fmt::format("{}at t={}, event #{}", describeModule(), getCurrent().getTime(), getCurrent().getEventNumber());
}

void Partitions::split(const PartitionPlan& plan) {
    if (!network_.tree.hasStarted() || main_->agenda.getEventNumber() != 0 || sites_.size() != 1 || plan.count < 1) {
        throw Error("a network can be split once, into one partition or more, when it has just been initialised");
    }
    if (plan.count == 1) return;
    if (network_.streams.isShared()) {
        throw Error(
            "OMNeT++'s random streams are shared by all modules, so a parallel run would draw in another order; remove "
            "rng-class, num-rngs, seed-N-mt and rng-N, or use the sequential scheduler");
    }
    RunContext& run = network_.run;
    run.entrance->refuseInput();

    network_.wiring.noteSplitting(plan.count);

    const int mainIndex = plan.onlyPartition.value_or(0);
    main_->agenda.setIndex(mainIndex);
    for (int index = 0; index < plan.count; ++index) {
        if (index == mainIndex) continue;
        auto scheduler = plan.onlyPartition ? nullptr : plan.makeScheduler(index);
        Site& added =
            **sites_.insert(sites_.begin() + index, std::make_unique<Site>(network_, index, std::move(scheduler)));
        added.agenda.nextOrder = main_->agenda.nextOrder;
        added.router.continueFrom(main_->router);
        if (run.timeLimit) added.agenda.getLoop().scheduleStop(*run.timeLimit, StopReason::Limit);
    }
    run.partitionCount = plan.count;
    const auto siteFor = [&](const Module& module) -> Site& { return *sites_.at(plan.partitionOf(module)); };
    network_.borders.draw(*network_.tree.getRoot(), siteFor, plan.schedulesAcross);
    main_->agenda.filter([this](KernelEvent& event) {
        if (event.isStop() || &siteOf(*event.getModule()) == main_) return true;
        agendaOf(*event.getModule()).getFES().insert(&event);
        return false;
    });
    setApart(false);
    if (network_.tree.hasResidents()) requireProcessesWithinBorders(*network_.tree.getRoot());

    forEach([&](Site& site) {
        site.router.update();
        if (&site == main_ || !site.agenda.isLocal()) return;
        Scheduler& scheduler = site.agenda.getScheduler();
        scheduler.setSimulation(&run.simulation);
        listeners_.add(scheduler);
        scheduler.startRun();
    });
}

void Partitions::rejoin() {
    if (sites_.size() > 1 && network_.tree.getRoot() != nullptr) {
        forEach([this](const Site& site) { main_->router.continueFrom(site.router); });
        network_.borders.erase(*network_.tree.getRoot(), *main_);
    }
    main_->router.update();
}

std::optional<StopReason> Partitions::getStopRequest() const {
    const EventLoop& loop = main_->agenda.getLoop();
    if (loop.isRaised(EventLoop::OutOfTime)) return StopReason::Limit;
    return loop.isRaised(EventLoop::Halt) ? std::optional{StopReason::Halted} : std::nullopt;
}

void Partitions::requestStop(StopReason reason) {
    main_->agenda.getLoop().raise(reason == StopReason::Limit ? EventLoop::OutOfTime : EventLoop::Halt);
}

void Partitions::synchronize(SimTime time, std::uint64_t eventsElsewhere) {
    main_->agenda.setTime(std::max(main_->agenda.getTime(), time));
    eventsElsewhere_ = eventsElsewhere;
}

void Partitions::addFingerprintShare(std::uint64_t share) {
    if (fingerprint_ != nullptr) fingerprint_->add(share);
}

void Partitions::setApart(bool areApart) {
    areApart_ = areApart;
    for (const auto& site : sites_) site->agenda.outsideCallCount = areApart ? nullptr : &outsideCallCount_;
}

StopReason Partitions::run(std::optional<SimTime> target) {
    return sites_.size() > 1 ? runApart(target) : main_->agenda.getLoop().runUntil(target);
}

StopReason Partitions::runApart(std::optional<SimTime> target) {
    StopReason reason = StopReason::Idle;
    std::vector<std::exception_ptr> errors(sites_.size());
    const auto runOne = [&](Agenda& agenda) {
        Partition* const outer = std::exchange(Borders::ofThisThread(), &agenda);
        try {
            try {
                const StopReason own = agenda.getLoop().runUntil(target);
                if (&agenda == &main_->agenda) reason = own;
            } catch (...) {
                rethrowAt(describeEvent());
            }
        } catch (...) {
            errors[agenda.getIndex()] = std::current_exception();
            agenda.getScheduler().partitionFailed();
        }
        Borders::ofThisThread() = outer;
    };

    setApart(true);
    {
        const Finally rejoin{[this] { setApart(false); }};
        std::vector<std::jthread> threads;
        try {
            for (const std::unique_ptr<Site>& site : sites_) {
                if (site->agenda.isLocal() && site.get() != main_) threads.emplace_back(runOne, std::ref(site->agenda));
            }
        } catch (...) {
            main_->agenda.getScheduler().partitionFailed();
            throw;
        }
        runOne(main_->agenda);
    }

    // Of several errors, the earliest is the one that a sequential run would have met.
    const Agenda* failed = nullptr;
    SimTime end = main_->agenda.getTime();
    forEach([&](const Site& site) {
        const Agenda& agenda = site.agenda;
        if (errors[agenda.getIndex()] && (failed == nullptr || agenda.getTime() < failed->getTime())) failed = &agenda;
        end = std::max(end, agenda.getTime());
    });
    if (failed != nullptr) std::rethrow_exception(errors[failed->getIndex()]);

    forEach([end](Site& site) { site.agenda.setTime(end); });
    network_.run.entrance->getInbox().showTime(end);
    return reason == StopReason::Idle ? main_->agenda.getLoop().takeStopRequest().value_or(reason) : reason;
}

}  // namespace detail
}  // namespace tickwork
