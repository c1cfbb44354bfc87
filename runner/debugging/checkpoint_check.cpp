#include <tickwork/detail/handler.h>
#include <tickwork/embedding/results.h>
#include <tickwork/extension/checkpoints.h>
#include <tickwork/extension/descriptor.h>
#include <tickwork/extension/event_hash.h>
#include <tickwork/runner/checkpoint_check.h>

#include <filesystem>

namespace tickwork {
namespace {

/// Notes what a simulation does within one step.
class CheckedRun final : EventObserver {
public:
    struct Deed {
        std::string module;
        std::string what;
        std::uint64_t hash = 0;
        friend bool operator==(const Deed&, const Deed&) = default;
    };

    CheckedRun(const Config& config, const std::function<void(Simulation&)>& build) : simulation(config) {
        simulation.getCheckpoints().switchOff();
        build ? build(simulation) : static_cast<void>(simulation.build());
    }
    void watch() { simulation.addObserver(this); }
    /// False at the end. An error is a deed like any other.
    bool step() try {
        deeds.clear();
        return simulation.step() == StopReason::Reached;
    } catch (const Error& error) {
        deeds.push_back({running_, fmt::format("fails: {}", error.what())});
        return false;
    }

    std::vector<Deed> deeds;
    Simulation simulation;

private:
    void note(std::string module, std::string_view verb, Event& event) {
        const MessageView message = event.getMessage();
        deeds.push_back({std::move(module),
                         fmt::format("{} {}.{} for t={}{}", verb, event.getModule()->getFullPath(), event.getName(),
                                     event.getArrivalTime(), message.type != nullptr ? " with " + message.str() : ""),
                         hashEvent(0, event)});
    }
    void eventStarting(Event& event, const Partition& partition) override {
        running_ = event.getModule()->getFullPath();
        callsBefore_ = partition.countCalls();
        note(running_, "has the event", event);
    }
    void messageSent(const Module& sender, Event& delivery, const Partition& /*partition*/) override {
        note(sender.getFullPath(), "sends to", delivery);
    }
    void eventEnded(const Partition& partition) override {
        deeds.push_back(
            {running_, fmt::format("returns after {} scheduling calls", partition.countCalls() - callsBefore_)});
    }

    std::string running_;
    std::uint64_t callsBefore_ = 0;
};

std::optional<std::string> compareDeeds(const CheckedRun& straight, const CheckedRun& restored) {
    const auto [ours, theirs] = std::ranges::mismatch(straight.deeds, restored.deeds);
    const CheckedRun::Deed none{{}, "does nothing more"};
    const CheckedRun::Deed& a = ours != straight.deeds.end() ? *ours : none;
    const CheckedRun::Deed& b = theirs != restored.deeds.end() ? *theirs : none;
    if (a == b) return std::nullopt;
    // Of two different events, the earlier is the one that the other run lacks.
    const bool isRestoredsOwn =
        &a == &none || (&b != &none && restored.simulation.getTime() < straight.simulation.getTime());
    return fmt::format("{} differs at event #{}\n  straight through: {} {}\n  restored:         {} {}",
                       (isRestoredsOwn ? b : a).module, straight.simulation.getEventNumber(), a.module, a.what,
                       b.module, b.what);
}

std::optional<std::string> compareFinalResults(const ResultData& straight, const ResultData& restored) {
    const auto bytesOf = [](const auto& value) {
        std::string bytes;
        encode(bytes, value);
        return bytes;
    };
    const auto isSame = [&](const auto& a, const auto& b) {
        return a.first == b.first && bytesOf(a.second) == bytesOf(b.second);
    };
    // From the last, as the network's own results may be pooled from those of the module at fault.
    const auto [ours, theirs] = std::mismatch(straight.modules.rbegin(), straight.modules.rend(),
                                              restored.modules.rbegin(), restored.modules.rend(), isSame);
    if (ours == straight.modules.rend() && theirs == restored.modules.rend()) return std::nullopt;
    const bool isOurs = theirs == restored.modules.rend() ||
                        (ours != straight.modules.rend() && !NaturalOrder{}(ours->first, theirs->first));
    return fmt::format("{} differs in its results, though all events are the same", (isOurs ? ours : theirs)->first);
}

}  // namespace

std::optional<std::string> checkCheckpoint(const Config& config, SimTime at,
                                           const std::function<void(Simulation&)>& build) {
    std::string folder = std::filesystem::temp_directory_path() / "tickwork-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) os::throwCallFailed("mkdtemp", errno);
    const detail::Finally remove{[&] {
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    }};

    CheckedRun straight{config, build};
    straight.simulation.getResults().setVectorRetention(VectorRetention::Thinned);
    if (straight.simulation.runUntil(at) != StopReason::Reached) {
        throw Error(fmt::format("nothing is left to check after t={}: {}", at, straight.simulation.describeStop()));
    }
    straight.simulation.save(folder + "/check.state");
    CheckedRun restored{config, build};
    restored.simulation.getResults().setVectorRetention(VectorRetention::Thinned);
    restored.simulation.restore(folder + "/check.state");

    straight.watch();
    restored.watch();
    for (bool goesOn = true; goesOn;) {
        goesOn = straight.step();
        restored.step();
        if (auto difference = compareDeeds(straight, restored)) return difference;
    }
    if (straight.simulation.hasFailed()) throw Error("the model " + straight.deeds.back().what);
    std::array<ResultData, 2> results;
    for (std::size_t i = 0; CheckedRun * run : {&straight, &restored}) {
        run->simulation.finish();
        results.at(i) = run->simulation.getResults().getData();
        for (auto& [path, recorded] : results.at(i++).modules) {
            for (VectorResult& vector : recorded.vectors) vector.thin();
        }
    }
    return compareFinalResults(results[0], results[1]);
}

}  // namespace tickwork
